package wholefile

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// writeBack keeps the disk busy with what file has so far, until ctx ends,
// so that little is left for Sync. A failure is Sync's to report.
func writeBack(ctx context.Context, file *os.File) {
	raw, err := file.SyscallConn()
	for err == nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(20 * time.Millisecond):
			err = raw.Control(func(fd uintptr) { _ = unix.SyncFileRange(int(fd), 0, 0, unix.SYNC_FILE_RANGE_WRITE) })
		}
	}
}
