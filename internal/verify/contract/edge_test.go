package contract

import (
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// An edgeCase is an input on which other libraries have gone wrong. Its right
// value is mpmath's, so it checks the oracle as well.
type edgeCase struct {
	function  string
	direction oracle.Direction
	x, want   []float64
}

func TestEdgeValues(t *testing.T) {
	file, err := os.ReadFile("testdata/edge-values.tsv")
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(strings.NewReader(string(file)))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	checks := map[string]func(*testing.T, edgeCase){
		"float32": checkEdge[float32], "float64": checkEdge[float64],
		"float16": checkFloat16Edge, "float32 to bfloat16": checkConvertEdge,
	}
	directions := map[string]oracle.Direction{"value": oracle.Value, "derivative": oracle.Derivative}
	for _, row := range rows[1:] {
		function, what, typeName, input, right, fault := row[0], row[1], row[2], row[3], row[4], row[5]
		t.Run(function+": "+fault, func(t *testing.T) {
			c := edgeCase{function, directions[what], parseNumbers(t, input), parseNumbers(t, right)}
			testkit.ForEachISA(t, func(t *testing.T) { checks[typeName](t, c) })
		})
	}
}

// parseNumbers reads a list of numbers, or "bits" and one integer.
func parseNumbers(t *testing.T, text string) (numbers []float64) {
	t.Helper()
	if bits, ok := strings.CutPrefix(text, "bits "); ok {
		text = bits + "p0"
	}
	for field := range strings.FieldsSeq(text) {
		v, err := strconv.ParseFloat(field, 64)
		if err != nil {
			t.Fatal(err)
		}
		numbers = append(numbers, v)
	}
	return numbers
}

func checkEdge[T wideFloat](t *testing.T, c edgeCase) {
	x, format := rounded[T](c.x), formatOf[T]()
	if kind, ok := map[string]int{"softmax": 0, "log_softmax": 1}[c.function]; ok {
		got := make([]T, len(x))
		softmaxKinds[T]()[kind].forward(got, x, []int{len(x)}, 0)
		fiveDigits := func(got, want T) bool {
			return equal(got, want) || math.Abs(float64(got/want)-1) <= 1e-5
		}
		if err := mismatch(got, rounded[T](c.want), fiveDigits); err != nil {
			t.Error(err)
		}
		return
	}

	f := newFunc(c.function)
	curve := newCurve(t, format, c.direction, f)
	expectation := curve.At(float64(x[0]))
	if _, err := expectation.Judge(float64(evaluate(f, c.direction, x)[0])); err != nil {
		t.Error(err)
	}
	if truth := T(curve.Truth(float64(x[0]))); !equal(truth, T(c.want[0])) {
		t.Errorf("the oracle says %v, and the table %v", truth, c.want[0])
	}
}

func checkFloat16Edge(t *testing.T, c edgeCase) {
	got := evaluate(newFunc(c.function), c.direction, rounded[f16](c.x))
	if err := mismatch(got, rounded[f16](c.want), equal); err != nil {
		t.Error(err)
	}
}

func checkConvertEdge(t *testing.T, c edgeCase) {
	got := make([]bf16, 1)
	ogive.Convert(got, []float32{math.Float32frombits(uint32(c.x[0]))})
	if err := mismatch(got, rounded[bf16](c.want), identical); err != nil {
		t.Error(err)
	}
}
