package regular

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestOpen(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("file", []byte("four"), 0o600); err != nil {
		t.Fatal(err)
	}
	if file, size, err := Open("file"); err != nil || size != 4 || file.Close() != nil {
		t.Errorf("got a size of %d and the error %v, want 4 and none", size, err)
	}
	for path, cause := range map[string]error{".": ErrNotRegular, "absent": fs.ErrNotExist} {
		if _, _, err := Open(path); !errors.Is(err, cause) || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("%s: got %v, want the path and then %q", path, err, cause)
		}
	}
	if os.Symlink("absent", "link") != nil {
		t.Skip("this user cannot make symbolic links")
	}
	if _, _, err := Open("link"); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "broken symbolic link") {
		t.Errorf("got %v, want a broken link", err)
	}
}
