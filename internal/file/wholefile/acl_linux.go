package wholefile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const posixACL = "system.posix_acl_access"

// accessAttributes are the extended attributes that govern who may use a file.
var accessAttributes = []string{posixACL, "system.nfs4_acl", "security.NTACL", "security.selinux", "security.SMACK64"}

// maxAttribute is Linux's limit on the value of an extended attribute, and on a file's list of them.
const maxAttribute = 1 << 16

// copyACL gives file the access attributes of the file at oldPath. It also copies the
// user's own attributes, such as tags, where it can.
func copyACL(file *os.File, oldPath string) error {
	fd := int(file.Fd())
	want, have := make([]byte, maxAttribute), make([]byte, maxAttribute)
	for _, name := range accessAttributes {
		n, err := unix.Getxattr(oldPath, name, want)
		m, notSet := unix.Fgetxattr(fd, name, have)
		switch {
		case errors.Is(err, unix.ENODATA), errors.Is(err, unix.ENOTSUP):
			if err = nil; name == posixACL && notSet == nil {
				err = unix.Fremovexattr(fd, name) // it came from the directory's default ACL
			}
		case err == nil && (notSet != nil || !bytes.Equal(want[:n], have[:m])):
			err = unix.Fsetxattr(fd, name, want[:n], 0)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}

	n, _ := unix.Listxattr(oldPath, have)
	for name := range strings.SplitSeq(string(have[:max(n, 0)]), "\x00") {
		if !strings.HasPrefix(name, "user.") {
			continue
		}
		if n, err := unix.Getxattr(oldPath, name, want); err == nil {
			_ = unix.Fsetxattr(fd, name, want[:n], 0)
		}
	}
	return nil
}
