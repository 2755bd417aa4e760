package replace

import "os"

// An eagerFile has the disk take its bytes as they come, so that the sync at its end has little to wait for.
type eagerFile struct {
	file          *os.File
	written, sent int64
}

func (f *eagerFile) Write(b []byte) (int, error) {
	const worthSending = 1 << 20
	n, err := f.file.Write(b)
	f.written += int64(n)
	end := f.written &^ (worthSending - 1) // A page that is sent and then changed is written twice.
	if end > f.sent {
		startWriteback(f.file, f.sent, end-f.sent)
		f.sent = end
	}
	return n, err
}
