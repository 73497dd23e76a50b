//go:build unix

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// measurement is the cost of some work.
type measurement struct {
	time   time.Duration // on the clock
	cpu    time.Duration // of all its processes, in user and system mode
	memory int64         // the peak of its largest process
}

// plus adds what another process of the same work used.
func (m measurement) plus(other measurement) measurement {
	return measurement{cpu: m.cpu + other.cpu, memory: max(m.memory, other.memory)}
}

// work is something to time. It writes below out, which is new for each run, and
// returns what its processes used. before, if set, is not timed.
type work struct {
	name   string
	before func(run int) error
	do     func(out string) (measurement, error)
	// repeats is set for a sample. The whole work takes that many times as long.
	repeats float64
}

// timed is a work's median run, and what its last run wrote.
type timed struct {
	measurement
	name, out string
}

// measure takes the works in turn, so that a busy spell of the machine falls on all alike.
func (b *bench) measure(works ...work) ([]timed, error) {
	results, samples := make([]timed, len(works)), make([][]measurement, len(works))
	for run := range b.runs {
		for i, w := range works {
			out, err := os.MkdirTemp(b.dir, "out-")
			if err == nil && w.before != nil {
				err = w.before(run)
			}
			if err != nil {
				return nil, err
			}
			syscall.Sync() // the last run's writes are not this one's cost
			start := time.Now()
			used, err := w.do(out)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", w.name, err)
			}
			repeats := cmp.Or(w.repeats, 1)
			used.time, used.cpu = time.Duration(repeats*float64(time.Since(start))), time.Duration(repeats*float64(used.cpu))
			samples[i] = append(samples[i], used)
			results[i].name, results[i].out = w.name, out
		}
	}
	for i, runs := range samples {
		slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.time, b.time) })
		results[i].time = runs[len(runs)/2].time
		slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.cpu, b.cpu) })
		results[i].cpu = runs[len(runs)/2].cpu
		results[i].memory = slices.MaxFunc(runs, func(a, b measurement) int { return cmp.Compare(a.memory, b.memory) }).memory
	}
	return results, nil
}

// execute runs a program in dir and returns what it used, also if it failed. Its standard output
// goes to the file stdout, or nowhere for "".
func execute(dir, stdout, program string, args ...string) (measurement, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	if stdout != "" {
		if err := os.MkdirAll(filepath.Dir(stdout), 0o755); err != nil {
			return measurement{}, err
		}
		file, err := os.Create(stdout)
		if err != nil {
			return measurement{}, err
		}
		defer file.Close()
		cmd.Stdout = file
	}
	err := cmd.Run()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	if cmd.ProcessState == nil {
		return measurement{}, err
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" { // which alone counts bytes
		peak <<= 10
	}
	return measurement{cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), memory: int64(peak)}, err //nolint:unconvert // 32 bits on some systems
}
