package wholefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

var securityAttribute = unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_EXTENDED_SECURITY}

// copyACL gives file the access control list of the file at oldPath, or none if that has none.
func copyACL(file *os.File, oldPath string) error {
	want, errOld := readACL(oldPath)
	have, errNew := readACL(file.Name())
	if err := errors.Join(errOld, errNew); err != nil || bytes.Equal(want, have) {
		return err
	}
	order := binary.NativeEndian
	if len(want) == 0 { // file inherited a list from its directory
		const size, magic, countOffset, noACL = 44, 0x012cc16d, 36, 0xffffffff // of a kauth_filesec, in sys/kauth.h
		want = make([]byte, size)
		order.PutUint32(want, magic)
		order.PutUint32(want[countOffset:], noACL)
	}
	reference := order.AppendUint32(order.AppendUint32(nil, 8), uint32(len(want))) // the offset and size of what follows
	return unix.Setattrlist(file.Name(), &securityAttribute, append(reference, want...), 0)
}

// readACL returns a file's access control list as a kauth_filesec, or nothing if it has none.
func readACL(path string) ([]byte, error) {
	name, err := syscall.BytePtrFromString(path)
	if err != nil {
		return nil, err
	}
	var reply struct {
		size           uint32
		offset, length uint32     // the offset counts from its own address, 8 bytes before data
		data           [4096]byte // a list has at most 128 entries of 24 bytes
	}
	// Package unix has Setattrlist but no Getattrlist.
	_, _, errno := syscall.Syscall6(syscall.SYS_GETATTRLIST, uintptr(unsafe.Pointer(name)), uintptr(unsafe.Pointer(&securityAttribute)),
		uintptr(unsafe.Pointer(&reply)), unsafe.Sizeof(reply), 0, 0)
	switch {
	case errno == syscall.ENOTSUP, errno == syscall.EINVAL, errno == 0 && reply.length == 0:
		return nil, nil
	case errno != 0:
		return nil, errno
	}
	return reply.data[reply.offset-8:][:reply.length], nil
}
