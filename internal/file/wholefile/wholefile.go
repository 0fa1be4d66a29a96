// Package wholefile writes an output file whole or not at all, and refuses to replace
// a file that the user would miss.
package wholefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// An Output is a file to be written.
//
// It may replace only a writable regular file that is empty or whose contents are of
// the same Kind, and that is none of the Inputs. A symbolic link is followed. A file
// that is replaced keeps its owner, permissions and access control list.
type Output struct {
	Path string
	Kind Kind
	// Inputs are the paths of the models and tables being read. They are recognised
	// through symbolic and hard links too. Paths that name no file are ignored.
	Inputs []string
}

// Check returns the error that Write would give before it has written anything. Call
// it before long work, so that the work is not lost to a bad path. It changes nothing.
func (o Output) Check() error {
	temp, err := o.start()
	if err != nil {
		return o.cannotWrite(err)
	}
	temp.discard()
	return nil
}

// Write has fill write a temporary file, which then takes the place of o.Path. If fill
// fails or ctx is cancelled, o.Path is untouched and nothing is left behind.
//
// fill must not close the file, or use its name: on Linux it has none yet.
func (o Output) Write(ctx context.Context, fill func(*os.File) error) error {
	temp, err := o.start()
	if err != nil {
		return o.cannotWrite(err)
	}
	defer temp.discard()

	stop := startWriteBack(temp.File)
	defer stop()
	if err = fill(temp.File); err != nil {
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == temp.Name() {
			err = o.cannotWrite(err)
		}
	} else if err = o.finish(ctx, temp); err != nil {
		err = o.cannotWrite(err)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // the cause, if Abandon has closed the file
	}
	return err
}

// WritePartial is Write for the results of interrupted work, which never replace a file
// that holds anything. If report.html is taken, they go to report.partial.html, or else
// report.partial-2.html, and so on. It returns the path that it used.
func (o Output) WritePartial(fill func(*os.File) error) (path string, err error) {
	extension := filepath.Ext(o.Path)
	stem := strings.TrimSuffix(o.Path, extension) + ".partial"
	o.Kind = Kind{}
	for n := 1; holdsAnything(o.Path); n++ {
		o.Path = stem + extension
		if n > 1 {
			o.Path = fmt.Sprintf("%s-%d%s", stem, n, extension)
		}
	}
	return o.Path, o.Write(context.Background(), fill)
}

func holdsAnything(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Size() > 0 || !info.Mode().IsRegular())
}

// start checks the file that would be replaced, and creates the temporary one.
func (o Output) start() (*temporary, error) {
	old, err := o.replaced()
	if err != nil {
		return nil, err
	}
	target, err := followLinks(o.Path)
	if err != nil {
		return nil, err
	}
	if old != nil {
		return createTemporary(target, 0o600) // private until it gets the old file's permissions
	}
	return createTemporary(target, 0o666)
}

// finish puts temp in the target's place. It checks the target again,
// since a file may have appeared or changed there while temp was being written.
func (o Output) finish(ctx context.Context, temp *temporary) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	old, err := o.replaced()
	if err != nil {
		return err
	}
	if old != nil {
		if err := copyAccess(temp.File, temp.target, old); err != nil {
			return fmt.Errorf("its permissions could not be kept: %w", withoutPath(err))
		}
	}
	// Flushing to the disk can take a while, so ctx is checked again after it.
	if err := cmp.Or(temp.Sync(), ctx.Err()); err != nil {
		return err
	}
	return temp.commit()
}

// replaced describes the file that o would replace, or returns nil if there is none.
// It is an error if that file must not be replaced.
func (o Output) replaced() (fs.FileInfo, error) {
	if o.Path == "" {
		return nil, errors.New("the name is empty")
	}
	info, err := os.Stat(o.Path)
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
	for _, path := range o.Inputs {
		if input, err := os.Stat(path); err == nil && os.SameFile(info, input) {
			return nil, fmt.Errorf("that would replace the input %s; choose another name", path)
		}
	}
	// Opening it for writing protects a read-only file, which a rename would replace.
	file, err := os.OpenFile(o.Path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info.Size() > 0 {
		return info, o.Kind.check(file)
	}
	return info, nil
}

// followLinks returns the path at the end of a chain of symbolic links, even if no file
// is there yet. It never cleans a path, because "link/.." need not be ".".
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

// cannotWrite reports err under the output's name, and not the temporary file's.
func (o Output) cannotWrite(err error) error {
	return fmt.Errorf("cannot write %s: %w", o.Path, withoutPath(err))
}

func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}
