package testkit

import "flag"

var thorough = flag.Bool("thorough", false, "also run the largest cases, as CI does")

// Thorough reports whether the largest cases are to run. Without them, go test ./... stays under two minutes from a cold cache.
func Thorough() bool { return *thorough }
