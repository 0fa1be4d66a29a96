//go:build unix

package wholefile

import (
	"io/fs"
	"os"
	"syscall"
)

// copyAccess gives file the owner, group, access control list and mode of the old file at oldPath.
// Only root can keep another user as the owner.
func copyAccess(file *os.File, oldPath string, old fs.FileInfo) error {
	mode, stat := old.Mode().Perm(), old.Sys().(*syscall.Stat_t)
	_ = file.Chown(-1, int(stat.Gid)) // checked below
	now, err := file.Stat()
	if err != nil {
		return err
	}
	if now.Sys().(*syscall.Stat_t).Gid != stat.Gid {
		mode = forAnotherGroup(mode) // this user is not in the old group
	}
	if err := copyACL(file, oldPath); err != nil {
		return err
	}
	if err := file.Chmod(mode); err != nil {
		return err
	}
	_ = file.Chown(int(stat.Uid), -1)
	return nil
}

// forAnotherGroup narrows a mode so that nobody gains access when the file changes its group:
// the group and all others get only the rights that both had.
func forAnotherGroup(mode fs.FileMode) fs.FileMode {
	both := mode & (mode >> 3) & 0o7
	return mode&0o700 | both<<3 | both
}
