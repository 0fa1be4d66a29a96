package wholefile

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// aclForUser encodes an access control list in which only the owner and one user may read and write.
func aclForUser(uid uint32) []byte {
	const owner, user, group, mask, others, noID = 0x01, 0x02, 0x04, 0x10, 0x20, 1<<32 - 1
	acl, _ := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, []struct {
		Tag, Rights uint16
		ID          uint32
	}{{owner, 6, noID}, {user, 6, uid}, {group, 0, noID}, {mask, 6, noID}, {others, 0, noID}})
	return acl
}

func attribute(path, name string) string {
	value := make([]byte, maxAttribute)
	n, _ := unix.Getxattr(path, name, value)
	return string(value[:max(n, 0)])
}

func TestKeepsACL(t *testing.T) {
	withBothTemporaries(t, func(t *testing.T) {
		for _, acl := range [][]byte{nil, aclForUser(1234)} {
			path := oldFile(t)
			must(t, os.Chmod(path, 0o660))
			if unix.Setxattr(filepath.Dir(path), "system.posix_acl_default", aclForUser(5678), 0) != nil ||
				unix.Setxattr(path, "user.tag", []byte("red"), 0) != nil {
				t.Skip("this file system has no extended attributes")
			}
			if acl != nil {
				must(t, unix.Setxattr(path, posixACL, acl, 0))
			}
			must(t, pdf(path).Write(t.Context(), writeNew))
			if got, mode := attribute(path, posixACL), stat(t, path).Mode(); got != string(acl) || mode != 0o660 {
				t.Errorf("the ACL is %x and the mode %v, want %x and 0660", got, mode, acl)
			}
			if got := attribute(path, "user.tag"); got != "red" {
				t.Errorf("the tag is %q, want red", got)
			}

			must(t, pdf(path+".new").Write(t.Context(), writeNew))
			if got := attribute(path+".new", posixACL); got != string(aclForUser(5678)) {
				t.Errorf("a new file has the ACL %x, want the directory's default", got)
			}
		}
	})
}

// A process that is killed cannot clean up, so there must be nothing to remove.
func TestTemporaryFileHasNoName(t *testing.T) {
	path := oldFile(t)
	fd, err := unix.Open(filepath.Dir(path), unix.O_TMPFILE|unix.O_RDWR, 0o600)
	if err != nil {
		t.Skip("this file system has no O_TMPFILE")
	}
	must(t, unix.Close(fd))
	must(t, pdf(path).Write(t.Context(), func(f *os.File) error {
		must(t, writeNew(f))
		wantAlone(t, path, oldText)
		return nil
	}))
}
