package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/probe"
	"github.com/fleetgen/fleetgen/render/internal/report"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

func probeCommand() *cli.Command {
	return &cli.Command{
		Name:  "probe",
		Usage: "save what each tenant's cluster already has in tenants/_facts/, for the checks",
		Description: `It needs only the deployer's rights, changes no cluster, and stores no Secret's value.
It prints the files that changed.

Examples:
  fleetgen probe
  fleetgen probe --kubeconfig 'customers/{tenant}.yaml'
  fleetgen probe --tenant acme --context acme-prod --stdout`,
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "stdout", Usage: "print the facts, and write no file", DisableDefaultText: true},
		}, clusterFlags(), compileFlags()),
		Action: action(0, 0, func(in *invocation) error {
			if in.Bool("stdout") {
				return runProbe(in)
			}
			return editing(runProbe)(in)
		}),
	}
}

func runProbe(in *invocation) error {
	access, done, err := in.clusterAccess()
	if err != nil {
		return err
	}
	selection, err := in.compileOptions()
	if err != nil {
		return err
	}
	w, err := in.openWorkspace()
	if err != nil {
		return err
	}
	files, err := probe.Read(in.Context.Context, w, probe.Options{Select: selection.Select, Access: access})
	if done(); err != nil {
		return err
	}
	outcome := ""
	if in.Bool("stdout") {
		err = printFacts(in, files)
	} else {
		outcome, err = saveFacts(in, w, files)
	}
	if err != nil {
		return err
	}

	failed := 0
	for _, file := range files {
		if file.Err != nil {
			failed++
			in.say("error: cannot probe %s: %v", file.Tenant, file.Err)
		}
	}
	if failed > 0 {
		in.say("probed %d of %s%s", len(files)-failed, diag.Plural(len(files), "tenant"), outcome)
		return statusRefused
	}
	in.say("probed %s%s", diag.Plural(len(files), "tenant"), outcome)
	return nil
}

func printFacts(in *invocation, files []probe.File) error {
	for _, file := range files {
		if file.Err != nil {
			continue
		}
		if _, err := in.stdout.Write(file.Data); err != nil {
			return err
		}
	}
	return nil
}

// saveFacts takes the lock only now, so that a slow cluster holds up no other command.
func saveFacts(in *invocation, w *workspace.Workspace, files []probe.File) (outcome string, err error) {
	_, unlock, err := in.openForEdit()
	if err != nil {
		return "", err
	}
	defer unlock()
	changed, err := probe.Write(w.Root, files)
	for _, path := range changed {
		fmt.Fprintln(in.stdout, report.Safe(path))
	}
	return ": " + diag.Plural(len(changed), "file") + " changed", err
}
