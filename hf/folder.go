package hf

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ogive-go/ogive/internal/file/regular"
)

// checkFolder returns an error unless dir is a folder without a PEFT adapter. transformers
// applies an adapter that it finds, so the weights alone would give a different model.
func checkFolder(dir string) error {
	if info, err := os.Stat(dir); err != nil {
		return err
	} else if !info.IsDir() {
		return fmt.Errorf("%s: not a folder: give the one that holds config.json", dir)
	}
	for _, name := range []string{"adapter_config.json", "adapter_model.safetensors", "adapter_model.bin"} {
		if path := filepath.Join(dir, name); exists(path) {
			return fmt.Errorf("%s belongs to a PEFT adapter, which ogive does not apply: %s", path, mergeAdvice)
		}
	}
	return nil
}

const mergeAdvice = "merge it with PEFT's merge_and_unload and save the model to a new folder"

// exists is true of a broken symbolic link too, so that opening it reports what is wrong.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// open opens a regular file, and refuses the placeholder that git leaves when Git LFS has not fetched it.
func open(path string) (file *os.File, size int64, err error) {
	if file, size, err = regular.Open(path); err != nil {
		return nil, 0, err
	}
	const pointer = "version https://git-lfs"
	var start [len(pointer)]byte
	if n, _ := file.ReadAt(start[:], 0); string(start[:n]) == pointer {
		_ = file.Close()
		return nil, 0, fmt.Errorf("%s is a Git LFS pointer, not the file itself: run \"git lfs pull\"", path)
	}
	return file, size, nil
}
