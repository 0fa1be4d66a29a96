package wholefile

import (
	"context"
	"io/fs"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// createUnnamed creates a file in dir that no directory lists, and labels it name for error messages.
// It reports false if the file system has no O_TMPFILE, or if /proc, which link needs, is missing.
func createUnnamed(dir, name string, mode fs.FileMode) (*os.File, bool) {
	fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return nil, false
	}
	file := os.NewFile(uintptr(fd), name)
	if _, err := os.Stat(procPath(file)); err != nil {
		_ = file.Close()
		return nil, false
	}
	return file, true
}

// link gives an unnamed file a name that is not taken.
func link(file *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, procPath(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

func procPath(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }

// startWriteBack has the system write file to the disk while it is being filled, so that
// little is left for the final Sync, which also reports any failure.
func startWriteBack(file *os.File) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		raw, err := file.SyscallConn()
		for err == nil {
			select {
			case <-ctx.Done():
				return
			case <-time.After(20 * time.Millisecond):
				err = raw.Control(func(fd uintptr) { _ = unix.SyncFileRange(int(fd), 0, 0, unix.SYNC_FILE_RANGE_WRITE) })
			}
		}
	}()
	return stop
}
