package chart

import (
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestBarsAreToScaleOnAnOpaquePage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bars.png")
	bars := Bars{Groups: []BarGroup{{"long", []Bar{{"a", "note", 6}}}, {"short", []Bar{{"a longer label", "", 2}}}}}
	if err := bars.Save(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	areas := map[color.Color]float64{}
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			pixel := color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)
			if areas[pixel]++; pixel.A != 255 {
				t.Fatalf("the pixel at %d, %d is %v", x, y, pixel)
			}
		}
	}
	if got := areas[palette[0]] / areas[palette[1]]; !(math.Abs(got-3) < 0.2) {
		t.Errorf("the long bar is %v times the short one, want 3", got)
	}
}
