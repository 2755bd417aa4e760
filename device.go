package assay

import (
	"fmt"

	"github.com/assay-eval/assay/internal/gpu"
	"github.com/assay-eval/assay/internal/plan"
)

// A Device says where the metrics that sort are computed. The values are the same on each.
// Only a program for Linux that is built with the tag cuda can use a GPU.
type Device string

// The devices. The zero Device is CPU.
const (
	CPU Device = "cpu"
	// CUDA uses an NVIDIA GPU, or fails with the reason.
	CUDA Device = "cuda"
	// Auto uses one for what it can, and gives a notice for what the CPU does instead.
	Auto Device = "auto"
)

func (d Device) apply(cfg *plan.Config) error {
	switch d {
	case "", CPU:
	case CUDA, Auto:
		cfg.Device = gpu.Device{}
		cfg.DeviceOnly = d == CUDA
	default:
		return fmt.Errorf("--device cannot be %q; choose from cpu, cuda, auto", string(d))
	}
	return nil
}
