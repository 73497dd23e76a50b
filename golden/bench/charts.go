//go:build unix

package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// chartSchema runs a chart with the tenant's name as its release name, so that
// nearly every object differs between tenants. Every check runs. Those that public
// charts often fail are warnings, so that the output is still written.
const chartSchema = `package app

fleet: {name: "shop", kubeVersion: "` + kubeVersion + `"}
fleet: checks: {
	for code in ["unstable-output", "plaintext-secret", "api-invalid", "api-version", "unknown-kind", "collision"] {
		(code): "warning"
	}
}

#Config: {}

app: helm: shop: {chart: %q, releaseName: tenant.name, hooks: "drop", valueFiles: ["values.yaml"]}
`

// ownCharts times each chart in the user's folder, and then gives the geometric mean.
func (b *bench) ownCharts() (rows []row, err error) {
	if b.charts == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(b.charts)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		chart := filepath.Join(b.charts, entry.Name())
		name, isPacked := strings.CutSuffix(entry.Name(), ".tgz")
		if _, err := os.Stat(filepath.Join(chart, "Chart.yaml")); err != nil && !isPacked {
			continue
		}
		values, err := os.ReadFile(filepath.Join(b.charts, name+".yaml"))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
		log.Printf("  %s", name)
		result, err := b.timeChart(name, chart, string(values))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		rows = append(rows, result)
	}
	if rows == nil {
		return nil, fmt.Errorf("%s holds no chart: each is a folder with a Chart.yaml, or a .tgz", b.charts)
	}
	mean := row{work: "The geometric mean of these charts", other: timed{name: rows[0].other.name}}
	mean.ours.measurement = geometricMean(rows, func(r row) measurement { return r.ours.measurement })
	mean.other.measurement = geometricMean(rows, func(r row) measurement { return r.other.measurement })
	return append(rows, mean), nil
}

func geometricMean(rows []row, of func(row) measurement) measurement {
	clock, cpu, memory := 1.0, 1.0, 1.0
	for _, r := range rows {
		m, root := of(r), 1/float64(len(rows))
		clock, cpu, memory = clock*math.Pow(float64(m.time), root), cpu*math.Pow(float64(m.cpu), root), memory*math.Pow(float64(m.memory), root)
	}
	return measurement{time.Duration(clock), time.Duration(cpu), int64(memory)}
}

// timeChart compares fleetgen with the helm loop on 200 tenants of one chart.
func (b *bench) timeChart(name, chart, values string) (row, error) {
	f, err := b.newFleet(200)
	if err != nil {
		return row{}, err
	}
	copied := filepath.Join("schema", filepath.Base(chart))
	f.helmArgs = func(tenant string) []string {
		return []string{tenant, copied, "--values", "schema/values.yaml", "--no-hooks"}
	}
	files := map[string]string{"schema/app.cue": fmt.Sprintf(chartSchema, filepath.Base(chart)), "schema/values.yaml": values}
	for _, tenant := range f.tenants {
		files["tenants/"+tenant+".yaml"] = "{}\n"
	}
	if err := writeFiles(f.dir, files); err != nil {
		return row{}, err
	}
	if err := copyChart(filepath.Join(f.dir, copied), chart); err != nil {
		return row{}, err
	}
	times, err := b.measure(b.render(f), f.loop())
	if err != nil {
		return row{}, err
	}
	return row{work: fmt.Sprintf("Render %d tenants of %s", len(f.tenants), name), ours: times[0], other: times[1]}, f.requireEqual(times[0], times[1])
}

func copyChart(to, from string) error {
	if filepath.Ext(from) != ".tgz" {
		return os.CopyFS(to, os.DirFS(from))
	}
	archive, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, archive, 0o644)
}
