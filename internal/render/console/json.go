package console

import (
	"encoding/json"
	"io"
	"math"
	"strconv"
)

// WriteJSON writes value as indented JSON.
func WriteJSON(w io.Writer, value any) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(value)
}

// A JSONFloat is a float64 that JSON can hold whatever its value: the
// infinities and NaN become strings.
type JSONFloat float64

// MarshalJSON implements [json.Marshaler].
func (x JSONFloat) MarshalJSON() ([]byte, error) { return []byte(JSONNumber(float64(x), 64)), nil }

// JSONNumber is [Exact], with quotes around the infinities and NaN.
func JSONNumber(x float64, bitSize int) string {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return strconv.Quote(Exact(x, bitSize))
	}
	return Exact(x, bitSize)
}
