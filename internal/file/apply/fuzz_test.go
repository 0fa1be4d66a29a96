package apply

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/ogive-go/ogive/internal/file/npy"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// FuzzFile applies a spec to a file in place. The file must end as an array of
// the same kind, or else as it was.
func FuzzFile(f *testing.F) {
	for i, shape := range [][]int64{nil, {5}, {4, 3}, {2, 9, 7}, {1 << 40, 0, 3}} {
		h := npy.Header{ItemSize: 2 << (i % 3), BigEndian: i == 1, Fortran: i == 3, Shape: shape}
		data := bytes.Repeat([]byte{0x3f, 0xc0}, int(h.Len())*h.ItemSize/2)
		for _, spec := range []string{"elu(2)", "softmax(0)", "torch:LogSoftmax(dim=-2)"} {
			f.Add(spec, append(h.Bytes(), data...), uint8(i))
		}
	}
	dir := f.TempDir()
	path := filepath.Join(dir, "x.npy")
	header := func() (npy.Header, error) {
		array, err := npy.Open(path)
		if err != nil {
			return npy.Header{}, err
		}
		return array.Header, array.Close()
	}
	f.Fuzz(func(t *testing.T, spec string, content []byte, budget uint8) {
		op, err := ParseOp(spec, nil)
		if err != nil {
			return
		}
		must(t, os.WriteFile(path, content, 0o600))
		before, unreadable := header()
		testkit.Bounded(t, 8<<20+100*len(content), func() {
			err = file(t.Context(), op, path, path, budgets[int(budget)%len(budgets)])
		})
		if err != nil {
			if kept, _ := os.ReadFile(path); !bytes.Equal(kept, content) {
				t.Errorf("the file changed, despite the error %q", err)
			}
		} else if after, err := header(); unreadable != nil || err != nil || !reflect.DeepEqual(after, before) {
			t.Errorf("%+v, %v became %+v, %v", before, unreadable, after, err)
		}
		if entries, err := os.ReadDir(dir); err != nil || len(entries) != 1 {
			t.Errorf("the directory holds %v, %v", entries, err)
		}
	})
}
