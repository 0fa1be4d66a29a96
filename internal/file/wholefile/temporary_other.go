//go:build !linux

package wholefile

import (
	"errors"
	"io/fs"
	"os"
)

// Only Linux has unnamed files, and can start writing one to the disk before Sync.

func createUnnamed(_, _ string, _ fs.FileMode) (*os.File, bool) { return nil, false }

func link(*os.File, string) error { return errors.ErrUnsupported }

func startWriteBack(*os.File) (stop func()) { return func() {} }
