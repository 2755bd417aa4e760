package gpu

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Device is the GPU that holds the columns given. For columns on the host it is
// the one that was named, or else that of the process's rank on its machine.
type Device struct {
	ordinal int32
	named   bool
}

// A Choice is what --device says.
type Choice struct {
	Device
	Wanted bool // for some metrics at least
	Only   bool // for all of them
}

// Choose reads a value of --device.
func Choose(name string) (Choice, error) {
	switch name {
	case "", "cpu":
		return Choice{}, nil
	case "auto":
		return Choice{Wanted: true}, nil
	case "cuda":
		return Choice{Wanted: true, Only: true}, nil
	}
	digits, numbered := strings.CutPrefix(name, "cuda:")
	ordinal, err := strconv.ParseUint(digits, 10, 31)
	if !numbered || err != nil {
		return Choice{}, fmt.Errorf("--device cannot be %q; choose from cpu, cuda, auto, or number a GPU from 0, as in cuda:1", name)
	}
	return Choice{Device: Device{ordinal: int32(ordinal), named: true}, Wanted: true, Only: true}, nil
}

// Ready implements device.Device.
func (d Device) Ready() error {
	_, err := d.find()
	return err
}

// find returns the GPU's ordinal.
func (d Device) find() (int32, error) {
	if err := loadDriver(); err != nil {
		return 0, err
	}
	var count int32
	if err := cu.DeviceGetCount(&count).err("counting the GPUs"); err != nil {
		return 0, err
	}
	if !d.named {
		return localRank() % max(count, 1), nil // A launcher may show each rank only its own GPU.
	}
	if d.ordinal >= count {
		return 0, fmt.Errorf("there is no cuda:%d, since the driver shows %d and numbers them from 0", d.ordinal, count)
	}
	return d.ordinal, nil
}

// rankVariables are those of torchrun, Paddle, Open MPI, MPICH and Slurm. Slurm's is last, since it often starts the others.
var rankVariables = []string{"LOCAL_RANK", "PADDLE_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}

func localRank() int32 {
	for _, name := range rankVariables {
		rank, err := strconv.ParseUint(os.Getenv(name), 10, 31)
		if err == nil {
			return int32(rank)
		}
	}
	return 0
}
