package report

import (
	"fmt"
	"os"
	"regexp"
	"runtime"

	"github.com/ogive-go/ogive"
)

// Machine names the CPU, the Go release and ogive's instruction set.
func Machine() []string {
	return []string{
		fmt.Sprintf("%s, %d CPUs", cpuName(), runtime.NumCPU()),
		fmt.Sprintf("%s %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH),
		"ogive on " + ogive.ISA(),
	}
}

// cpuName includes the family and model, as a virtual machine may hide the rest.
func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	m := regexp.MustCompile(`cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)`).FindSubmatch(info)
	if m == nil {
		return "Unnamed CPU"
	}
	return fmt.Sprintf("%s (family %s, model %s)", m[3], m[1], m[2])
}
