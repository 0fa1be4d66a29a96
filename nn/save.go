package nn

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/file/regular"
	"github.com/ogive-go/ogive/internal/file/safetensors"
	"github.com/ogive-go/ogive/internal/file/wholefile"
)

// Save writes the layer's [State] to a safetensors file, which PyTorch's load_state_dict
// accepts for the same network. Weights that are held at 16 bits are saved so.
//
// The file appears whole or not at all, and replaces only an empty file or another
// safetensors file. Save may be called while Forward runs.
func Save(path string, layer Layer) error {
	output := wholefile.Output{Path: path, Kind: wholefile.Safetensors}
	var entries []safetensors.Entry
	for _, t := range State(layer) {
		entries = append(entries, t.entry())
	}
	if err := output.Write(context.Background(), func(file *os.File) error { return safetensors.Write(file, entries) }); err != nil {
		return fmt.Errorf("ogive: %w", err)
	}
	return nil
}

func (t Tensor) entry() safetensors.Entry {
	e := safetensors.Entry{Name: t.Name, DType: safetensors.Float32, Shape: t.fileShape()}
	switch {
	case t.counter != nil:
		e.DType, e.Data = safetensors.Int64, slices.Values([][]byte{binary.LittleEndian.AppendUint64(nil, uint64(*t.counter))})
	case t.matrix != nil:
		const rowsAtOnce = 64
		f, in, out := t.matrix.current(), t.matrix.in, t.matrix.out
		e.DType, e.Data = f.dtype, func(yield func([]byte) bool) {
			var rows []float32
			var data []byte
			for first := 0; first < out; first += rowsAtOnce {
				rows = resized(rows, min(rowsAtOnce, out-first)*in)
				f.readRows(rows, first, in)
				if data = safetensors.Encode(data, f.dtype, rows); !yield(data) {
					return
				}
			}
		}
	default:
		e.Data = func(yield func([]byte) bool) { yield(safetensors.Encode(nil, safetensors.Float32, t.values)) }
	}
	return e
}

func (t Tensor) fileShape() (shape []int64) {
	for _, n := range t.Shape {
		shape = append(shape, int64(n))
	}
	return shape
}

// Load sets the layer's [State] from a safetensors file that [Save] wrote, or that holds the
// state_dict of the same network in PyTorch. Slices from Parameters stay valid, and a frozen
// layer stays frozen. No other goroutine may use the layer meanwhile.
//
// A file that is damaged, lacks a tensor, has one too many or has one of another shape is
// an error, which leaves the layer as it was. The file may have tied weights under just one
// of their names, and may lack num_batches_tracked.
func Load(path string, layer Layer) error {
	file, size, err := regular.Open(path)
	if err != nil {
		return fmt.Errorf("ogive: %w", err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	stored, err := safetensors.Parse(file, size)
	if err == nil {
		err = load(layer, stored)
	}
	if err != nil {
		return fmt.Errorf("ogive: %s: %w", path, err)
	}
	return nil
}

func load(layer Layer, stored map[string]safetensors.Tensor) error {
	state := State(layer)
	if err := checkNames(state, stored); err != nil {
		return err
	}
	var replacements []func()
	firstName := map[any]string{}
	for _, t := range state {
		s, ok := stored[t.Name]
		if !ok {
			continue
		}
		if err := t.checkFits(s); err != nil {
			return fmt.Errorf("tensor %q: %w", t.Name, err)
		}
		if tied, ok := firstName[t.identity()]; ok {
			if equal, err := safetensors.Equal(stored[tied], s); !equal {
				return cmp.Or(err, fmt.Errorf("tensors %q and %q differ, but the layer ties them", tied, t.Name))
			}
			continue
		}
		replace, err := t.readStored(s)
		if err != nil {
			return fmt.Errorf("tensor %q: %w", t.Name, err)
		}
		replacements, firstName[t.identity()] = append(replacements, replace), t.Name
	}

	// Nothing below can fail.
	for _, replace := range replacements {
		replace()
	}
	if m := moduleOf(layer); m != nil {
		m.eachModule(func(inner *Module) { inner.last.forget() })
	}
	return nil
}

// checkNames returns an error unless the file has the tensors of the state, and no others.
func checkNames(state []Tensor, stored map[string]safetensors.Tensor) error {
	unexpected, names, found := maps.Clone(stored), map[string]bool{}, map[any]bool{}
	for _, t := range state {
		if names[t.Name] {
			return fmt.Errorf("the layer has two tensors named %q", t.Name)
		}
		_, ok := stored[t.Name]
		names[t.Name], found[t.identity()] = true, found[t.identity()] || ok
		delete(unexpected, t.Name)
	}
	var missing, faults []string
	for _, t := range state {
		if !found[t.identity()] && t.counter == nil {
			missing = append(missing, t.Name)
		}
	}
	if len(missing) > 0 {
		faults = append(faults, "the file lacks "+firstFew(missing))
	}
	if len(unexpected) > 0 {
		faults = append(faults, "the layer has no "+firstFew(slices.Sorted(maps.Keys(unexpected))))
	}
	if len(faults) > 0 {
		return fmt.Errorf("it holds another network: %s", strings.Join(faults, "; "))
	}
	return nil
}

func firstFew(names []string) string {
	const most = 3
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.100q", name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}

// checkFits returns an error unless s can replace t.
func (t Tensor) checkFits(s safetensors.Tensor) error {
	elements := 1.0 // which cannot wrap around
	for _, n := range s.Shape {
		elements *= float64(n)
	}
	switch {
	case elements != float64(t.Len()) || !t.anyShape && !slices.Equal(s.Shape, t.fileShape()):
		return fmt.Errorf("its shape is %v in the file, but %v in the layer", s.Shape, t.Shape)
	case t.counter != nil && s.DType != safetensors.Int64:
		return fmt.Errorf("its type is %.20q, but must be I64", s.DType)
	case t.counter == nil && !safetensors.IsFloat(s.DType):
		return fmt.Errorf("its type is %.20q, but must be F32, F64, F16 or BF16", s.DType)
	}
	return s.CheckSize()
}

// readStored reads and checks s, and returns the function that replaces t with it.
func (t Tensor) readStored(s safetensors.Tensor) (replace func(), err error) {
	if t.matrix != nil {
		if packed, err := t.matrix.readStored(s); packed != nil {
			return func() { t.matrix.replace(packed) }, err
		}
	}
	data, err := s.ReadAll()
	if t.counter != nil {
		return func() { *t.counter = int64(binary.LittleEndian.Uint64(data)) }, err
	}
	return func() { t.write(safetensors.Decode(s.DType, data), s.DType) }, err
}
