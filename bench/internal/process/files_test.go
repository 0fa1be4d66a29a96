package process

import (
	"errors"
	"os"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/hf"
)

func TestArraysMustAgreeToTheirLastElement(t *testing.T) {
	s := &Folder{dir: t.TempDir()}
	if err := errors.Join(s.WriteArray("a", 1100, 1000), s.WriteArray("turned", 1000, 1100)); err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(s.path("a"))
	if err != nil {
		t.Fatal(err)
	}
	content[len(content)-1] ^= 0x80 // the sign
	if err := s.writeFile("changed", content); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]error{"a": nil, "turned": tensor.ErrMismatch, "changed": tensor.ErrMismatch} {
		if err := compareArrays(s.path(name), s.path("a"), 1e-5); !errors.Is(err, want) {
			t.Errorf("%s gave %v, want %v", name, err, want)
		}
	}
}

func TestTheModelLoads(t *testing.T) {
	s := &Folder{dir: t.TempDir()}
	if err := WriteModel[ogive.BFloat16](s, 8, 24); err != nil {
		t.Fatal(err)
	}
	if ffn, err := hf.LoadFeedForward(s.dir, 0); err != nil || ffn.Dim() != 8 {
		t.Errorf("got %v, %v", ffn, err)
	}
}
