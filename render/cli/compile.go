package cli

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/cache"
	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/report"
)

// selectionFlags narrow a command to some tenants.
func selectionFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "tenant", Usage: "only tenants whose name matches `GLOB`; repeat for \"or\""},
		&cli.StringSliceFlag{Name: "select", Usage: "only tenants with `KEY=VALUE`, or != < <= > >=, for a tag, a field such as wave, config.PATH or values.CHART.PATH; repeat for \"and\""},
	}
}

// compileFlags are shared by the commands that compile a selection.
func compileFlags() []cli.Flag { return append(selectionFlags(), noCacheFlag()) }

func noCacheFlag() cli.Flag {
	return &cli.BoolFlag{Name: "no-cache", Usage: "neither read nor write the cache", DisableDefaultText: true}
}

// idleCacheFlag lets a script pass --no-cache to a command that evaluates the fleet but has no use for the cache.
func idleCacheFlag() cli.Flag { return &cli.BoolFlag{Name: "no-cache", Hidden: true} }

func releaseFlag() cli.Flag {
	return &cli.StringFlag{Name: "release", Usage: "try the selected tenants on `RELEASE`"}
}

func kubeVersionFlag() cli.Flag {
	return &cli.StringFlag{Name: "kube-version", Usage: "try the selected tenants on Kubernetes `VERSION`"}
}

// kubeVersion reads the flag above.
func (in *invocation) kubeVersion() (kube.Version, error) {
	version, err := kube.ParseVersion(in.String("kube-version"))
	if err == nil {
		err = kube.CheckVersion(version)
	}
	if err != nil {
		return version, fmt.Errorf("--kube-version: %w", err)
	}
	return version, nil
}

// compileOptions reads whichever of the flags above the command has.
func (in *invocation) compileOptions() (compile.Options, error) {
	options := compile.Options{Release: in.String("release"), KubeVersion: in.String("kube-version")}
	if _, err := in.kubeVersion(); err != nil && in.IsSet("kube-version") {
		return options, err
	}
	options.Select.Tenants = in.StringSlice("tenant")
	for _, text := range in.StringSlice("select") {
		condition, err := compile.ParseCondition(text)
		if err != nil {
			return options, err
		}
		options.Select.Where = append(options.Select.Where, condition)
	}
	return options, nil
}

// compile runs the compiler with the cache and a progress bar. It prints no
// diagnostics: they are in the result, errors included.
func (in *invocation) compile(ctx context.Context, fleet fs.FS, options compile.Options) (*compile.Result, error) {
	defer in.equip(&options)()
	return compile.Compile(ctx, fleet, options)
}

// equip adds the cache and a progress bar to options, until done is called.
func (in *invocation) equip(options *compile.Options) (done func()) {
	closeCache, clearProgress := func() {}, func() {}
	if !in.Bool("no-cache") {
		if disk, ok := cache.Open(); ok {
			options.Cache, closeCache = disk, disk.Close
		}
	}
	if isTerminal(in.stderr) {
		progress := report.NewProgress(in.stderr)
		options.Progress, clearProgress = progress.Update, progress.Clear
	}
	return func() {
		clearProgress()
		closeCache()
	}
}

// loadFleet reads the work tree, and renders nothing.
func (in *invocation) loadFleet() (*fleet.Fleet, error) {
	w, err := in.openWorkspace()
	if err != nil {
		return nil, err
	}
	return w.Load(in.Context.Context)
}

// tally formats the counts that end a summary line: "2 errors, 1 warning".
func tally(findings diag.List) string {
	if len(findings) == 0 {
		return "no problems"
	}
	var counts []string
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		if n := findings.Count(severity); n > 0 {
			counts = append(counts, diag.Plural(n, string(severity)))
		}
	}
	return strings.Join(counts, ", ")
}
