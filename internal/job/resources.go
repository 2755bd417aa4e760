package job

import (
	"fmt"
	"math"
	"os"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/gpu"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/spill"
)

// Resources say how much of the machine a job may use.
type Resources struct {
	Threads int    `json:"threads"`
	Memory  string `json:"memory"`
	TempDir string `json:"temp_dir"`
	Device  string `json:"device"`

	own *assay.Memory // once it is made, so that all that a job reads shares one cap
}

// Config returns one with just Threads, Memory and Device.
func (r *Resources) Config() (cfg assay.Config, err error) {
	cfg.Threads = r.Threads
	cfg.Device = assay.Device(r.Device)
	if r.own == nil {
		r.own, err = r.memory()
		if err != nil {
			return cfg, err
		}
	}
	cfg.Memory = r.own
	if r.Threads >= 0 && r.Threads <= parallel.MaxThreads {
		cfg.Threads = spill.New(cfg.Memory.Bytes, "").Threads(parallel.Threads(r.Threads))
	}
	_, err = gpu.Choose(r.Device)
	return cfg, err
}

func (r *Resources) memory() (*assay.Memory, error) {
	if r.Memory == "" && r.TempDir == "" {
		return defaultMemory(), nil
	}
	own := &assay.Memory{Bytes: defaultMemory().Bytes, TempDir: r.TempDir}
	if r.Memory != "" {
		bytes, err := humanize.ParseBytes(r.Memory)
		if err != nil || bytes < 1<<10 || bytes > math.MaxInt64 {
			return nil, fmt.Errorf("--memory cannot be %q; give a size with its unit, such as 512MiB or 4GiB", r.Memory)
		}
		own.Bytes = int64(bytes)
	}
	if r.TempDir != "" {
		info, err := os.Stat(r.TempDir)
		if err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--temp-dir %s is not a folder; make it, or name another", r.TempDir)
		}
	}
	return own, nil
}

// CheckDevice says why a GPU that is insisted on cannot be used, which is no fault of the request.
func (r *Resources) CheckDevice() error {
	choice, err := gpu.Choose(r.Device)
	if !choice.Only {
		return err
	}
	return plan.DeviceError(choice.Ready())
}

// defaultMemory is shared by all of a process's jobs that ask for no cap of their own.
var defaultMemory = sync.OnceValue(func() *assay.Memory {
	allowed := uint64(math.MaxInt64)
	for _, ask := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		bytes, err := ask()
		if err == nil && bytes > 0 {
			allowed = min(allowed, bytes)
		}
	}
	const leastRoom = 64 << 20
	room := max(addressRoom(), leastRoom) // Past ulimit -v, Go ends the whole process.
	return &assay.Memory{Bytes: min(int64(allowed), room) / 2}
})
