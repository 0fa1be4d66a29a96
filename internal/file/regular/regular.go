// Package regular opens input files, and refuses folders, pipes and devices.
package regular

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// ErrNotRegular is the cause of Open's error for a folder, a pipe or a device.
var ErrNotRegular = errors.New("not a regular file")

// Open opens a regular file for reading, following symbolic links, and returns its
// size. An error reads "path: cause", and wraps the cause, such as [fs.ErrNotExist].
func Open(path string) (file *os.File, size int64, err error) {
	if file, size, err = open(path); err != nil {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err
		}
		if _, notLink := os.Readlink(path); notLink == nil && errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("broken symbolic link: %w", err)
		}
		return nil, 0, fmt.Errorf("%s: %w", path, err)
	}
	return file, size, nil
}

func open(path string) (*os.File, int64, error) {
	// The type is checked first, because opening a named pipe blocks.
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, ErrNotRegular
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	// The size is that of the open file, in case another has just replaced the first.
	if info, err = file.Stat(); err != nil {
		_ = file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}
