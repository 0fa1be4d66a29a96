// Package wholefile writes a file whole or not at all.
package wholefile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write has fill write a temporary file, which then takes the place of path.
// If fill fails or ctx is cancelled, path is untouched and nothing is left.
//
// A symbolic link is followed, and a file that is replaced keeps its
// permissions. Anything but a writable regular file, or none, is refused.
func Write(ctx context.Context, path string, fill func(*os.File) error) error {
	old, err := replaceable(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	target, err := followLinks(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600 // until it gets the old file's
	}
	dir, _ := filepath.Split(target)
	temp, err := os.OpenFile(dir+".ogive-"+rand.Text()+".tmp", os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() { // both fail, harmlessly, after the rename
		_ = temp.Close()
		_ = os.Remove(temp.Name())
	}()

	writing, stop := context.WithCancel(ctx)
	defer stop()
	go writeBack(writing, temp)
	if err := fill(temp); err != nil {
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == temp.Name() {
			return cannotWrite(path, err)
		}
		return err
	}
	if err := finish(temp, old); err != nil {
		return cannotWrite(path, err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), target); err != nil {
		return cannotWrite(path, errors.Unwrap(err))
	}
	return nil
}

// replaceable describes the file at path. It returns nil if there is none.
func replaceable(path string) (fs.FileInfo, error) {
	if path == "" {
		return nil, errors.New("the name is empty")
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a directory")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	// A rename asks only the directory, and would replace a read-only file.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return info, file.Close()
}

// followLinks returns the file that a chain of links names, even if it does
// not exist yet. It never cleans a path: "link/.." need not be ".".
func followLinks(path string) (string, error) {
	for range 255 {
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		next, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(next) {
			dir, _ := filepath.Split(path)
			next = dir + next
		}
		path = next
	}
	return "", errors.New("too many symbolic links")
}

// finish closes temp, ready to stand in for old.
func finish(temp *os.File, old fs.FileInfo) error {
	if old != nil {
		keepOwner(temp, old)
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	return temp.Close()
}

// cannotWrite reports err under the name that the user knows.
func cannotWrite(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
