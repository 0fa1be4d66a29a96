package memory

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

// mappingOf returns the fields that /proc/self/smaps gives for the mapping that holds p.
func mappingOf(t *testing.T, p *byte) map[string][]string {
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Skip(err)
	}
	address, inside, fields := uintptr(unsafe.Pointer(p)), false, map[string][]string{}
	for line := range strings.Lines(string(mappings)) {
		var start, end uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err == nil {
			inside = start <= address && address < end
		} else if name, values, _ := strings.Cut(line, ":"); inside {
			fields[name] = strings.Fields(values)
		}
	}
	if fields["VmFlags"] == nil {
		t.Skip("the system does not list the flags of the heap")
	}
	return fields
}

func TestTheRequestForHugePagesIsWithdrawn(t *testing.T) {
	s := MakeHuge[byte](8 << 20)
	defer runtime.KeepAlive(s)
	if flags := mappingOf(t, &s[len(s)/2])["VmFlags"]; slices.Contains(flags, "hg") {
		t.Errorf("the heap's flags are %v, with MADV_HUGEPAGE's hg", flags)
	}
}

func TestDisableTHPIsHeeded(t *testing.T) {
	const setting = "disablethp=1"
	if os.Getenv("GODEBUG") != setting {
		if runtime.GOARCH != "amd64" {
			t.Skip("under an emulator, a test cannot start itself")
		}
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "GODEBUG="+setting)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	s := MakeHuge[byte](8 << 20)
	defer runtime.KeepAlive(s)
	for i := range s {
		s[i] = 1
	}
	if huge := mappingOf(t, &s[len(s)/2])["AnonHugePages"]; len(huge) > 0 && huge[0] != "0" {
		t.Errorf("the heap has %v of huge pages", huge)
	}
}
