package apply

import (
	"context"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/npy"
)

// byPanels takes each slab a few whole columns at a time.
//
// The panels of a tall slab are narrow, and fetching one a row at a time would
// take millions of system calls. Such a slab is first copied to the output in
// tiles, a band of rows by a panel of columns each stored in one piece, and put
// back in rows at the end.
func byPanels[T ogive.Float](ctx context.Context, j job) error {
	t := tiling[T]{job: j, rows: 1, columns: max(j.panel/j.height, 1)}
	if t.columns < j.piece {
		t.rows = max(min(j.panel, j.piece*j.width)/j.width, 1)
	}
	t.buffer = make([]T, j.height*t.columns)
	if t.rows > 1 {
		t.inRows, t.inTiles = make([]T, t.rows*j.width), make([]T, t.rows*j.width)
	}
	for slab := range j.slabs {
		if err := t.slab(ctx, slab*j.height*j.width); err != nil {
			return err
		}
	}
	return nil
}

// A tiling cuts slabs into tiles of rows × columns, smaller at the edges.
// With one row to a tile, the tiled order is the file's own.
type tiling[T ogive.Float] struct {
	job
	rows, columns   int64
	buffer          []T // a panel
	inRows, inTiles []T // a band, in each order
}

func (t *tiling[T]) slab(ctx context.Context, start int64) error {
	if t.rows == 1 {
		return t.panels(ctx, t.in, start)
	}
	if err := t.reorder(ctx, t.in, start, true); err != nil {
		return err
	}
	if err := t.panels(ctx, t.out, start); err != nil {
		return err
	}
	return t.reorder(ctx, t.out, start, false)
}

// panels computes a tiled slab of src into the output.
func (t *tiling[T]) panels(ctx context.Context, src *npy.File, start int64) error {
	for left := int64(0); left < t.width; left += t.columns {
		columns := min(t.columns, t.width-left)
		panel := t.buffer[:t.height*columns]
		eachTile := func(transfer func(tile []T, at int64) error) error {
			for top := int64(0); top < t.height; top += t.rows {
				rows := min(t.rows, t.height-top)
				if err := transfer(panel[top*columns:][:rows*columns], start+top*t.width+rows*left); err != nil {
					return err
				}
			}
			return nil
		}
		if err := eachTile(func(tile []T, at int64) error { return read(ctx, src, tile, at) }); err != nil {
			return err
		}
		compute(t.op, panel, t.height, columns)
		if err := eachTile(func(tile []T, at int64) error { return npy.Write(t.out, tile, at) }); err != nil {
			return err
		}
	}
	return nil
}

// reorder copies a slab of src to the output, from rows to tiles or back.
func (t *tiling[T]) reorder(ctx context.Context, src *npy.File, start int64, toTiles bool) error {
	from, to := t.inTiles, t.inRows
	if toTiles {
		from, to = to, from
	}
	for top := int64(0); top < t.height; top += t.rows {
		rows, at := min(t.rows, t.height-top), start+top*t.width
		if err := read(ctx, src, from[:rows*t.width], at); err != nil {
			return err
		}
		t.reorderBand(rows, toTiles)
		if err := npy.Write(t.out, to[:rows*t.width], at); err != nil {
			return err
		}
	}
	return nil
}

func (t *tiling[T]) reorderBand(rows int64, toTiles bool) {
	for left := int64(0); left < t.width; left += t.columns {
		columns := min(t.columns, t.width-left)
		for row := range rows {
			inRow, inTile := t.inRows[row*t.width+left:][:columns], t.inTiles[rows*left+row*columns:][:columns]
			if toTiles {
				copy(inTile, inRow)
			} else {
				copy(inRow, inTile)
			}
		}
	}
}
