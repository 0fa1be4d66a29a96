package wholefile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// A temporary is a file in the target's directory that becomes the target once it is complete.
//
// Where the system allows, it has no name until then, so it vanishes however the process
// ends. Elsewhere it is a hidden file, which discard or Abandon removes.
type temporary struct {
	*os.File
	target  string
	unnamed bool // if so, File.Name is only the name that commit gives it before the rename
}

// pending holds the temporary files of this process. Its lock is held whenever one gains or loses a name.
var pending struct {
	sync.Mutex
	files     map[*temporary]bool
	abandoned bool
}

var errAbandoned = errors.New("the program is exiting")

// Abandon removes the temporary files of the writes in progress, and makes those and all
// later writes fail. It is for a program that is about to exit without waiting for them.
func Abandon() {
	pending.Lock()
	defer pending.Unlock()
	pending.abandoned = true
	for temp := range pending.files {
		if !temp.unnamed {
			temp.remove()
		}
	}
}

// tryUnnamed is false in the tests of systems that have no unnamed files.
var tryUnnamed = true

func createTemporary(target string, mode fs.FileMode) (*temporary, error) {
	pending.Lock()
	defer pending.Unlock()
	if pending.abandoned {
		return nil, errAbandoned
	}
	dir, _ := filepath.Split(target)
	name := dir + ".ogive-" + rand.Text() + ".tmp"
	temp := &temporary{target: target}
	if tryUnnamed {
		temp.File, temp.unnamed = createUnnamed(dir+".", name, mode)
	}
	if !temp.unnamed {
		var err error
		if temp.File, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return nil, err
		}
	}
	if pending.files == nil {
		pending.files = map[*temporary]bool{}
	}
	pending.files[temp] = true
	return temp, nil
}

// commit closes the file and puts it in the target's place.
func (t *temporary) commit() error {
	pending.Lock()
	defer pending.Unlock()
	if pending.abandoned {
		return errAbandoned
	}
	if t.unnamed {
		// A link cannot replace a file, so only a new target gets by without the hidden name.
		if link(t.File, t.target) == nil {
			return t.Close()
		}
		if err := link(t.File, t.Name()); err != nil {
			return err
		}
		t.unnamed = false
	}
	if err := t.Close(); err != nil {
		return err
	}
	return os.Rename(t.Name(), t.target)
}

// discard removes the file, unless it has been committed.
func (t *temporary) discard() {
	t.remove()
	pending.Lock()
	defer pending.Unlock()
	delete(pending.files, t)
}

// remove does no harm after commit, when the file is closed and its temporary name is gone.
func (t *temporary) remove() {
	_ = t.Close() // Windows cannot remove an open file
	_ = os.Remove(t.Name())
}
