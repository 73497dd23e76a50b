//go:build unix

package main

import (
	"fmt"
	"strings"
	"time"
)

// row is fleetgen's time for some work beside another's.
type row struct {
	work        string
	ours, other timed
	// isSelf is set where both times are fleetgen's own.
	isSelf bool
}

// ratio compares one of the two times.
func (r row) ratio(ours, other time.Duration) string {
	if r.isSelf {
		return fmt.Sprintf("%.2f× the time", ours.Seconds()/other.Seconds())
	}
	return fmt.Sprintf("%.1f× as fast", other.Seconds()/ours.Seconds())
}

func (m measurement) String() string {
	return fmt.Sprintf("%.2f s, %.2f s of CPU, %d MiB", m.time.Seconds(), m.cpu.Seconds(), m.memory>>20)
}

func table(rows []row) string {
	var text strings.Builder
	text.WriteString("| Work | fleetgen | Compared with | Which takes | By the clock | In CPU time |\n|---|---|---|---|---|---|\n")
	for _, r := range rows {
		fmt.Fprintf(&text, "| %s | %s | %s | %s | %s | %s |\n", r.work, r.ours.measurement, r.other.name, r.other.measurement,
			r.ratio(r.ours.time, r.other.time), r.ratio(r.ours.cpu, r.other.cpu))
	}
	return text.String()
}
