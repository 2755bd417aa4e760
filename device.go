package assay

import (
	"github.com/assay-eval/assay/internal/gpu"
	"github.com/assay-eval/assay/internal/plan"
)

// A Device says where the metrics that sort are computed. The values are the same on each.
// Only a program for Linux that is built with the tag cuda can use a GPU.
type Device string

// The devices. The zero Device is CPU.
const (
	CPU Device = "cpu"
	// CUDA uses an NVIDIA GPU, or fails with the reason. It is that of the process's local rank; Device("cuda:1") names one.
	CUDA Device = "cuda"
	// Auto uses one for a batch that Evaluate can hand it whole, and gives a notice for what the CPU does instead.
	Auto Device = "auto"
)

func (d Device) apply(cfg *plan.Config) error {
	choice, err := gpu.Choose(string(d))
	if choice.Wanted {
		cfg.Device = choice.Device
		cfg.DeviceOnly = choice.Only
	}
	return err
}

func (d Device) wantsGPU() bool {
	choice, _ := gpu.Choose(string(d)) // New refuses a wrong one.
	return choice.Wanted
}
