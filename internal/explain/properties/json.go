package properties

import (
	"bytes"
	"encoding/json"

	"github.com/ogive-go/ogive/internal/render/console"
)

// MarshalJSON writes the fields that "ogive list --json" and "ogive show --json" print.
func (p Profile) MarshalJSON() ([]byte, error) {
	type float = console.JSONFloat
	breaks := []float{}
	for _, b := range p.Breaks {
		breaks = append(breaks, float(b.X))
	}
	var undefined [][2]float
	for _, interval := range p.Undefined {
		undefined = append(undefined, [2]float{float(interval.From), float(interval.To)})
	}
	var out bytes.Buffer
	err := console.WriteJSON(&out, struct {
		Spec           string     `json:"spec"`
		Min            Extreme    `json:"min"`
		Max            Extreme    `json:"max"`
		Smoothness     string     `json:"smoothness"`
		Breaks         []float    `json:"breaks"`
		Undefined      [][2]float `json:"undefined,omitempty"`
		Mean           float      `json:"mean"`
		Left           Saturation `json:"saturation_left"`
		Right          Saturation `json:"saturation_right"`
		CanDie         bool       `json:"can_die"`
		Monotonic      bool       `json:"monotonic"`
		MaxDerivative  float      `json:"max_derivative"`
		Cost           float      `json:"ns_per_value"`
		Gain           float      `json:"gain"`
		Variance       Stability  `json:"variance"`
		VarianceSlope  float      `json:"variance_slope"`
		GradientFactor float      `json:"gradient_factor"`
	}{
		p.Name, p.Min, p.Max, p.Smoothness.ASCII(), breaks, undefined, float(p.Mean),
		p.Left.Saturation, p.Right.Saturation, p.CanDie, p.Monotonic, float(p.Steepest.Value), float(p.Cost),
		float(p.Gain), p.Stability(), float(p.VarianceSlope), float(p.GradientFactor),
	})
	return out.Bytes(), err
}

// MarshalJSON writes infinite numbers as strings.
func (e Extreme) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Value   console.JSONFloat `json:"value"`
		From    console.JSONFloat `json:"from_x"`
		To      console.JSONFloat `json:"to_x"`
		Reached bool              `json:"reached"`
	}{console.JSONFloat(e.Value), console.JSONFloat(e.From), console.JSONFloat(e.To), e.Reached})
}
