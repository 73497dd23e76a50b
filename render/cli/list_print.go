package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/report"
	"github.com/fleetgen/fleetgen/render/internal/rollout"
)

func printListing(in *invocation, format string, listing *rollout.Listing) error {
	noteUnsetSettings(in, listing)
	if asksQuestion(in, format) {
		return printAnswer(in, format, listing)
	}
	size := in.Int("batch")
	var batches []rollout.Job
	if size > 0 {
		batches = listing.Jobs(size)
	}
	switch format {
	case "json":
		return report.WriteJSON(in.stdout, struct {
			*rollout.Listing
			Batches []rollout.Job `json:"batches,omitzero"`
		}{listing, batches})
	case "batches":
		noteWhatNoJobDoes(in, listing)
		_, err := fmt.Fprintln(in.stdout, strings.Join(listing.Batches(size), "\n"))
		return err
	case "github-matrix":
		return printMatrix(in, listing, listing.GitHub)
	case "azure-matrix":
		return printMatrix(in, listing, listing.Azure)
	}
	if len(listing.Tenants)+len(listing.Removed) == 0 {
		in.say("no tenant to list")
	}
	return printTables(in.stdout, listingTables(listing, batches, in.IsSet("changed"))...)
}

// printMatrix prints one line, which is what a host takes as a step's output.
func printMatrix[M any](in *invocation, listing *rollout.Listing, matrixOf func(size int) (M, error)) error {
	matrix, err := matrixOf(in.Int("batch"))
	if err != nil {
		return err
	}
	noteWhatNoJobDoes(in, listing)
	return json.NewEncoder(in.stdout).Encode(matrix)
}

func noteWhatNoJobDoes(in *invocation, listing *rollout.Listing) {
	for _, t := range listing.Removed {
		in.say("note: tenant %s has left namespace %s of cluster %s; no job removes it from there", t.QualifiedName(), t.Namespace, t.Cluster)
	}
	if held := listing.HeldWithoutJob(); held != nil {
		in.say("note: no job deploys %s, because of a hold", diag.Some(held, 10))
	}
	if listing.AdminFolders != nil {
		in.say("note: no job applies the changes in %s", diag.Some(listing.AdminFolders, 10))
	}
}

func listingTables(listing *rollout.Listing, batches []rollout.Job, withChanges bool) []table {
	tenants := table{{"FLEET", "TENANT", "CLUSTER", "NAMESPACE", "WAVE", "RELEASE", "PATH", "DEPLOYER", "HELM RELEASE", "CHANGE", "PENDING"}}
	objects := table{{"REMOVED FROM", "KIND", "NAMESPACE", "NAME"}}
	for i, t := range slices.Concat(listing.Tenants, listing.Removed) {
		change := string(t.Change)
		if i >= len(listing.Tenants) && t.Change == rollout.Moved {
			change = "moved away"
		}
		tenants = append(tenants, []string{t.Fleet, t.Name, t.Cluster, t.Namespace, t.Wave, t.Release, t.Path, string(t.Deployer), t.HelmRelease, change, t.Pending})
		for _, o := range t.RemovedObjects {
			objects = append(objects, []string{t.QualifiedName(), o.Kind, o.Namespace, o.Name})
		}
	}
	if !slices.ContainsFunc(listing.Tenants, func(t rollout.Listed) bool { return t.Pending != "" }) {
		tenants.dropColumn("PENDING")
	}
	if !listing.IsOfSeveral() {
		tenants.dropColumn("FLEET")
	}
	if !withChanges {
		tenants.dropColumn("CHANGE")
	}
	if !slices.ContainsFunc(slices.Concat(listing.Tenants, listing.Removed), func(t rollout.Listed) bool { return t.Deployer != "" }) {
		tenants.dropColumn("DEPLOYER")
		tenants.dropColumn("HELM RELEASE")
	}
	folders := table{{"CHANGED FOR ADMINISTRATORS"}}
	for _, folder := range listing.AdminFolders {
		folders = append(folders, []string{folder})
	}
	jobs := table{{"JOB", "FLEET", "WAVE", "TENANTS"}}
	for _, job := range batches {
		jobs = append(jobs, []string{job.Name, job.Fleet, job.Wave, job.Tenants})
	}
	if !listing.IsOfSeveral() {
		jobs.dropColumn("FLEET")
	}
	return []table{tenants, objects, folders, jobs}
}

func (t table) dropColumn(heading string) {
	column := slices.Index(t[0], heading)
	for i := range t {
		t[i] = slices.Delete(t[i], column, column+1)
	}
}
