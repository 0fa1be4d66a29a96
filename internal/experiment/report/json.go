package report

import (
	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// JSON returns the whole report, as a value for encoding/json.
func (r *Report) JSON() any {
	return struct {
		Verdict       string  `json:"verdict"`
		Task          string  `json:"task"`
		Metric        string  `json:"metric"`
		LowerIsBetter bool    `json:"lower_is_better"`
		Level         float64 `json:"level"`
		*trial.Result
		Forecast *Forecast `json:"estimate,omitzero"`
		Data     any       `json:"data"`
		Settings any       `json:"settings"`
		Command  string    `json:"command"`
		Version  string    `json:"version"`
	}{r.Verdict(), r.Task, r.Metric.Key, r.Metric.LowerIsBetter, stats.Level, r.Result, r.Forecast, r.Data, r.Settings, r.Command, r.Version}
}
