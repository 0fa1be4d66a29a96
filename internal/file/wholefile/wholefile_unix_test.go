//go:build unix

package wholefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func stat(t *testing.T, path string) fs.FileInfo {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info
}

func TestPermissions(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	path := filepath.Join(t.TempDir(), "out")
	must(t, pdf(path).Write(t.Context(), writeNew))
	if mode := stat(t, path).Mode(); mode != 0o640 {
		t.Errorf("a new file has mode %v, want what the umask leaves", mode)
	}
	must(t, os.Chmod(path, 0o666))
	must(t, pdf(path).Write(t.Context(), writeNew))
	if mode := stat(t, path).Mode(); mode != 0o666 {
		t.Errorf("a replaced file has mode %v, want its old one", mode)
	}
}

func TestOwner(t *testing.T) {
	path := oldFile(t)
	if os.Chown(path, 1234, 5678) != nil {
		t.Skip("this user cannot give a file away")
	}
	must(t, pdf(path).Write(t.Context(), writeNew))
	if s := stat(t, path).Sys().(*syscall.Stat_t); s.Uid != 1234 || s.Gid != 5678 {
		t.Errorf("the owner is %d:%d, want 1234:5678", s.Uid, s.Gid)
	}
}

func TestAnotherGroupGainsNothing(t *testing.T) {
	for old, want := range map[fs.FileMode]fs.FileMode{0o660: 0o600, 0o664: 0o644, 0o604: 0o600, 0o666: 0o666} {
		if got := forAnotherGroup(old); got != want {
			t.Errorf("%v became %v, want %v", old, got, want)
		}
	}
}

func TestReadOnly(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root may write any file")
	}
	path := oldFile(t)
	must(t, os.Chmod(path, 0o444))
	if pdf(path).Write(t.Context(), writeNew) == nil {
		t.Error("a read-only file was replaced")
	}
	wantAlone(t, path, oldText)
}

func TestFollowsLinks(t *testing.T) {
	for _, target := range []string{oldFile(t), filepath.Join(t.TempDir(), "absent")} {
		dir := t.TempDir()
		link := filepath.Join(dir, "relative")
		must(t, os.Symlink(target, filepath.Join(dir, "absolute")))
		must(t, os.Symlink("absolute", link))
		must(t, pdf(link).Write(t.Context(), writeNew))
		wantAlone(t, target, newText)
		if stat(t, link).Mode()&fs.ModeSymlink == 0 {
			t.Error("the link was replaced")
		}
	}
}

func TestRefusesPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	if err := pdf(path).Write(t.Context(), writeNew); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("got %v, want a refusal", err)
	}
}
