//go:build unix

// Bench times fleetgen beside helm, kustomize and helmfile on generated fleets,
// confirms that they yield the same objects, and prints a Markdown table.
// docs/performance.md gives the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// bench is one run of the benchmark.
type bench struct {
	dir      string // scratch
	fleetgen string
	runs     int
	scale    float64
	sample   int
	charts   string
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.IntVar(&b.runs, "runs", 3, "how often to time each command; the median counts")
	flag.Float64Var(&b.scale, "scale", 1, "multiply every number of tenants by this")
	flag.IntVar(&b.sample, "sample", 20, "run the helm loop on this many tenants, and scale its time up; 0 for all")
	flag.StringVar(&b.charts, "charts", "", "also time each chart in this `folder`, with the values in NAME.yaml beside it")
	flag.StringVar(&b.fleetgen, "fleetgen", "", "time this `program`, not a build of the checkout")
	flag.StringVar(&b.dir, "dir", "", "generate the fleets in this new `folder`, and keep them")
	only := flag.String("only", "", "run only the comparisons that match this `regexp`: "+strings.Join(comparisonNames(), ", "))
	flag.Parse()
	if err := b.run(*only); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) run(only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.dir != "" {
		err = os.Mkdir(b.dir, 0o755)
	} else if b.dir, err = os.MkdirTemp("", "fleetgen-bench-"); err == nil {
		defer os.RemoveAll(b.dir)
	}
	if err != nil {
		return err
	}
	if err := b.prepare(); err != nil {
		return err
	}
	var rows []row
	for _, c := range comparisons {
		if !chosen.MatchString(c.name) {
			continue
		}
		log.Printf("%s…", c.name)
		more, err := c.run(b)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		rows = append(rows, more...)
	}
	fmt.Printf("%s/%s, %d cores, median of %d runs\n\n%s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.runs, table(rows))
	return nil
}

// prepare builds fleetgen, and keeps every program away from the user's own settings.
func (b *bench) prepare() (err error) {
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	if b.fleetgen == "" {
		b.fleetgen = filepath.Join(b.dir, "fleetgen")
		if output, err := exec.Command("go", "build", "-o", b.fleetgen, "github.com/fleetgen/fleetgen/cmd/fleetgen").CombinedOutput(); err != nil {
			return fmt.Errorf("building fleetgen: %w\n%s", err, output)
		}
	}
	if b.fleetgen, err = filepath.Abs(b.fleetgen); err != nil {
		return err
	}
	for _, name := range []string{"FLEETGEN_CACHE", "KUBECONFIG", "GIT_CONFIG_GLOBAL", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "HELMFILE_CACHE_HOME"} {
		if err := os.Setenv(name, filepath.Join(b.dir, strings.ToLower(name))); err != nil {
			return err
		}
	}
	return os.Setenv("HELMFILE_UPGRADE_NOTICE_DISABLED", "true")
}
