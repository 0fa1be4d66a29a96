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

// A picture is a PNG or JPEG file.
type picture struct {
	path, class string
	size        image.Point
	inColor     bool
	decodeBytes float64 // the most memory that decoding it may take
}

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
	// A progressive JPEG takes five bytes for each value, and an interlaced PNG twice its pixels. The header does not
	// say whether a file is either. The PNG decoder also holds two rows.
	bytesPerPixel := 8.0
	switch header.ColorModel {
	case color.YCbCrModel, color.Gray16Model, color.RGBA64Model, color.NRGBA64Model:
		bytesPerPixel = 16
	case color.CMYKModel:
		bytesPerPixel = 24
	}
	p.decodeBytes = bytesPerPixel * float64(header.Width) * float64(header.Height+1)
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
	canvas := image.NewRGBA64(image.Rect(0, 0, shape.Width, shape.Height))
	if source.Bounds().Size() == canvas.Rect.Size() {
		draw.Draw(canvas, canvas.Rect, source, source.Bounds().Min, draw.Src)
	} else {
		source = reduce(source, canvas.Rect.Size().Mul(2))
		draw.BiLinear.Scale(canvas, canvas.Rect, source, source.Bounds(), draw.Src, nil)
	}
	const unit = 0xffff / 255
	for y := range shape.Height {
		for x := range shape.Width {
			// Grey shows through where a picture is transparent, so that both black and white drawings stay visible.
			c := canvas.RGBA64At(x, y)
			grey := uint32(0xffff-c.A) * 128 / 255
			r, g, b := uint32(c.R)+grey, uint32(c.G)+grey, uint32(c.B)+grey
			if shape.Channels == 1 {
				dst[0] = float32((299*r+587*g+114*b)/1000) / unit // the luma of BT.601
			} else {
				dst[0], dst[1], dst[2] = float32(r)/unit, float32(g)/unit, float32(b)/unit
			}
			dst = dst[shape.Channels:]
		}
	}
	return nil
}

// reduce shrinks a picture that is far larger than most to that size, by averaging boxes of pixels. The bilinear
// filter would take several times as long on a photograph, and gigabytes on a picture of millions of rows.
func reduce(picture image.Image, most image.Point) image.Image {
	source, ok := picture.(image.RGBA64Image) // as every decoded picture is
	from := picture.Bounds()
	if !ok || from.Dx() <= 2*most.X && from.Dy() <= 2*most.Y {
		return picture
	}
	reduced := image.NewRGBA64(image.Rect(0, 0, min(from.Dx(), most.X), min(from.Dy(), most.Y)))
	corner := func(x, y int) image.Point {
		scale := func(i, long, short int) int { return int(int64(i) * int64(long) / int64(short)) }
		return from.Min.Add(image.Pt(scale(x, from.Dx(), reduced.Rect.Dx()), scale(y, from.Dy(), reduced.Rect.Dy())))
	}
	for y := range reduced.Rect.Dy() {
		for x := range reduced.Rect.Dx() {
			reduced.SetRGBA64(x, y, meanColor(source, image.Rectangle{Min: corner(x, y), Max: corner(x+1, y+1)}))
		}
	}
	return reduced
}

func meanColor(source image.RGBA64Image, box image.Rectangle) color.RGBA64 {
	n := uint64(box.Dx() * box.Dy())
	if jpeg, ok := source.(*image.YCbCr); ok { // converting the mean is far quicker than converting each pixel
		var luma, cb, cr uint64
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				at := jpeg.COffset(x, y)
				luma, cb, cr = luma+uint64(jpeg.Y[jpeg.YOffset(x, y)]), cb+uint64(jpeg.Cb[at]), cr+uint64(jpeg.Cr[at])
			}
		}
		mean := func(sum uint64) uint8 { return uint8((sum + n/2) / n) }
		return color.RGBA64Model.Convert(color.YCbCr{Y: mean(luma), Cb: mean(cb), Cr: mean(cr)}).(color.RGBA64)
	}
	var r, g, b, a uint64
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			c := source.RGBA64At(x, y)
			r, g, b, a = r+uint64(c.R), g+uint64(c.G), b+uint64(c.B), a+uint64(c.A)
		}
	}
	return color.RGBA64{R: uint16(r / n), G: uint16(g / n), B: uint16(b / n), A: uint16(a / n)}
}
