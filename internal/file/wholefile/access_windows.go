package wholefile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// copyAccess gives file the access control list of the old file at oldPath.
func copyAccess(file *os.File, oldPath string, _ fs.FileInfo) error {
	old, err := windows.GetNamedSecurityInfo(oldPath, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if errors.Is(err, windows.ERROR_NOT_SUPPORTED) || errors.Is(err, windows.ERROR_INVALID_FUNCTION) || err == nil && old == nil {
		return nil // the file system has no such lists
	} else if err != nil {
		return err
	}
	list, _, err := old.DACL()
	if err != nil || list == nil {
		return nil // the old file was open to everyone
	}
	control, _, err := old.Control()
	if err != nil {
		return err
	}
	var inheritance windows.SECURITY_INFORMATION = windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	if control&windows.SE_DACL_PROTECTED != 0 {
		inheritance = windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(file.Name(), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION|inheritance, nil, nil, list, nil)
}
