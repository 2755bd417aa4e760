package main

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
)

// meansFlags say how much of the machine a command may use.
type meansFlags struct {
	threads       int
	size, tempDir string
}

func (f *meansFlags) add(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.threads, "threads", 0, "use at most `N` cores (default all)")
	cmd.Flags().StringVar(&f.size, "memory", "", "keep within this `SIZE`, such as 512MiB, by spilling to disk (default half of what the machine or its cgroup allows)")
	cmd.Flags().StringVar(&f.tempDir, "temp-dir", "", "the `FOLDER` for temporary files (default the system's)")
}

// leastLimit keeps a tiny cap from making the collector run without pause.
const leastLimit = 48 << 20

// settle sets the config's Threads and Memory, and tells the collector of the cap.
func (f *meansFlags) settle(cfg *assay.Config) error {
	bytes, err := humanize.ParseBytes(f.size)
	if f.size == "" {
		bytes = allowedMemory() / 2
	} else if err != nil || bytes < 1<<10 || bytes > math.MaxInt64 {
		return fmt.Errorf("--memory cannot be %q; give a size with its unit, such as 512MiB or 4GiB", f.size)
	}
	if info, err := os.Stat(f.tempDir); f.tempDir != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("--temp-dir %s is not a folder; make it, or name another", f.tempDir)
	}
	if cfg.Memory, cfg.Threads = (&assay.Memory{Bytes: int64(bytes), TempDir: f.tempDir}), f.threads; f.threads >= 0 && f.threads <= assay.MaxThreads {
		cfg.Threads = cfg.Memory.Threads(f.threads)
	}
	debug.SetMemoryLimit(max(int64(bytes)/10*9, leastLimit))
	return nil
}

func allowedMemory() uint64 {
	allowed := uint64(math.MaxInt64)
	for _, ask := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if bytes, err := ask(); err == nil && bytes > 0 {
			allowed = min(allowed, bytes)
		}
	}
	return allowed
}
