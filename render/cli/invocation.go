package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/report"
)

// invocation is one run of one command.
type invocation struct {
	*cli.Context
	stdout, stderr io.Writer

	// source holds the files that diagnostics quote.
	source fs.FS
	// sources holds them for each of several fleets, by folder.
	sources map[string]fs.FS
	// dir leads from the working folder to the fleet, or to the folder that holds several.
	dir string
}

func newInvocation(c *cli.Context) *invocation {
	return &invocation{Context: c, stdout: c.App.Writer, stderr: c.App.ErrWriter}
}

// path resolves a path that the user typed, against -C.
func (in *invocation) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(in.String("C"), ".", name)
}

// choice returns the value of a flag that takes one of a few words.
func (in *invocation) choice(flag string, allowed ...string) (string, error) {
	value := in.String(flag)
	if !slices.Contains(allowed, value) {
		return "", fmt.Errorf("--%s must be one of %s, not %q", flag, strings.Join(allowed, ", "), value)
	}
	return value, nil
}

// atMostOne refuses flags that exclude each other.
func (in *invocation) atMostOne(flags ...string) error {
	given := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return !in.IsSet(flag) })
	if len(given) > 1 {
		return fmt.Errorf("--%s and --%s exclude each other", given[0], given[1])
	}
	return nil
}

// needValues refuses an empty value, which is most likely a variable that is not set.
func (in *invocation) needValues(flags ...string) error {
	for _, flag := range flags {
		if in.IsSet(flag) && in.String(flag) == "" {
			return fmt.Errorf("--%s needs a value", flag)
		}
	}
	return nil
}

// printFindings prints diagnostics as text on standard error.
func (in *invocation) printFindings(findings diag.List) error {
	return report.Printer{Source: in.source, Sources: in.sources, Dir: in.dir, Color: wantsColor(in.stderr)}.Text(in.stderr, findings)
}

// fromHere turns a fleet's file into the path that the user can open.
func (in *invocation) fromHere(file string) string { return report.Printer{Dir: in.dir}.FromHere(file) }

// say prints one line of progress or summary on standard error.
func (in *invocation) say(format string, args ...any) {
	_, _ = fmt.Fprintln(in.stderr, report.Safe(fmt.Sprintf(format, args...)))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColor(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }
