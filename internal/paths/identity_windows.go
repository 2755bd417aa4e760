package paths

import (
	"io/fs"
	"os"
	"syscall"
)

// identify uses what os.SameFile compares. A pipe is not opened, since that would use it up.
func identify(path string, info fs.FileInfo) identity {
	if path == Stdin || !info.Mode().IsRegular() {
		return identity{path: path}
	}
	file, err := os.Open(path)
	if err != nil {
		return identity{path: path} // Reading it will say what is wrong.
	}
	defer file.Close() //nolint:errcheck // It is not even read.
	var stat syscall.ByHandleFileInformation
	if err := syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &stat); err != nil {
		return newIdentity(path, 0, 0)
	}
	return newIdentity(path, uint64(stat.VolumeSerialNumber), uint64(stat.FileIndexHigh)<<32|uint64(stat.FileIndexLow))
}
