//go:build !unix && !windows

package wholefile

import (
	"io/fs"
	"os"
)

// copyAccess gives file the mode of the old file.
func copyAccess(file *os.File, _ string, old fs.FileInfo) error { return file.Chmod(old.Mode().Perm()) }
