package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // for image.Decode
	_ "image/png"  // for image.Decode
	"io"

	"golang.org/x/image/draw"

	"github.com/ogive-go/ogive/internal/file/regular"
)

func (p *picture) withFile(use func(io.Reader) error) error {
	file, _, err := regular.Open(p.path)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // the caller names the file
	}
	return errors.Join(use(file), file.Close())
}

func (p *picture) readHeader() error { return p.withFile(p.decodeHeader) }

func (p *picture) decodeHeader(file io.Reader) error {
	header, _, err := image.DecodeConfig(file)
	switch pixels := int64(header.Width) * int64(header.Height); {
	case errors.Is(err, image.ErrFormat):
		return errors.New("it is neither PNG nor JPEG")
	case err != nil:
		return err
	case pixels < 1 || pixels > MaxFilePixels:
		return fmt.Errorf("it has %d×%d pixels, and the limit is %d", header.Height, header.Width, MaxFilePixels)
	}
	p.size, p.inColor = image.Pt(header.Width, header.Height), header.ColorModel != color.GrayModel && header.ColorModel != color.Gray16Model
	return nil
}

func (p *picture) read(dst []float32, shape ImageShape) error {
	return p.withFile(func(file io.Reader) error { return decodePixels(dst, shape, file) })
}

// decodePixels sets dst to the picture in a file, scaled to shape, with values from 0 to 255.
func decodePixels(dst []float32, shape ImageShape, file io.Reader) error {
	source, _, err := image.Decode(file)
	if err != nil {
		return err
	}
	// Grey shows through where a picture is transparent, so that both black and white drawings stay visible.
	canvas := image.NewRGBA64(image.Rect(0, 0, shape.Width, shape.Height))
	draw.Draw(canvas, canvas.Rect, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	if source.Bounds().Size() == canvas.Rect.Size() {
		draw.Draw(canvas, canvas.Rect, source, source.Bounds().Min, draw.Over)
	} else {
		draw.BiLinear.Scale(canvas, canvas.Rect, source, source.Bounds(), draw.Over, nil)
	}
	const unit = 0xffff / 255
	for i := range shape.Height * shape.Width {
		c := canvas.RGBA64At(i%shape.Width, i/shape.Width)
		if shape.Channels == 1 {
			dst[i] = float32(color.Gray16Model.Convert(c).(color.Gray16).Y) / unit
		} else {
			dst[3*i], dst[3*i+1], dst[3*i+2] = float32(c.R)/unit, float32(c.G)/unit, float32(c.B)/unit
		}
	}
	return nil
}
