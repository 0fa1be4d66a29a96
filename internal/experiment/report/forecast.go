package report

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A Forecast estimates what an experiment will take, before it runs.
type Forecast struct {
	Seconds   float64 `json:"seconds"`
	Bytes     float64 `json:"bytes"`
	Trainings int     `json:"trainings"`
	Workers   int     `json:"workers"` // how many run at once
	// FixedSeconds is the part of the time that does not depend on how soon trainings reach a plateau.
	FixedSeconds float64 `json:"-"`
	// Shortcut is a sentence on how to make it quicker, if that is not by fixing the learning rate.
	Shortcut string `json:"-"`
}

func (r *Report) describeForecast() string {
	f := r.Forecast
	if f.Trainings == 0 {
		return "Little or nothing is left to train."
	}
	text := fmt.Sprintf("About %s and %s of memory, for about %s, %d at a time.", duration(f.Seconds), headroom.Format(f.Bytes), console.Plural(f.Trainings, "training"), f.Workers)
	// On a smooth target with little noise, a training can take ten times its usual length to reach a plateau.
	const slowFactor, fewEpochs = 10, 25
	slow := f.FixedSeconds + slowFactor*(f.Seconds-f.FixedSeconds)
	if r.Config.Schedule == trial.Plateau && r.Config.Epochs > fewEpochs && duration(slow) != duration(f.Seconds) {
		text += " If they are slow to stop improving, it may take " + duration(slow) + "."
	}
	const long = 15 * 60
	if f.Seconds > long && f.Shortcut != "" {
		text += " " + f.Shortcut
	} else if f.Seconds > long && r.Config.Rate == 0 {
		text += " A fixed --lr would save over half of the time."
	}
	return text
}

func duration(seconds float64) string {
	const minute, hour, day = 60, 3600, 86400
	unit, name := 1.0, "second"
	switch {
	case seconds >= 2*day:
		unit, name = day, "day"
	case seconds >= 2*hour:
		unit, name = hour, "hour"
	case seconds >= 2*minute:
		unit, name = minute, "minute"
	}
	return console.Plural(max(int(min(seconds/unit, 1e9)+0.5), 1), name)
}
