package testkit

// PanicOf returns the value that call panics with, or nil.
func PanicOf(call func()) (value any) {
	defer func() { value = recover() }()
	call()
	return nil
}
