package cli

import "github.com/urfave/cli/v2"

// commands lists the commands in the order that help shows them.
func commands() []*cli.Command {
	return []*cli.Command{
		renderCommand(),
		validateCommand(),
		diffCommand(),
		explainCommand(),
		listCommand(),
		setCommand(),
		releaseCommand(),
		promoteCommand(),
		rollbackCommand(),
		statusCommand(),
		driftCommand(),
		initCommand(),
		importCommand(),
		vendorCommand(),
		probeCommand(),
		schemaCommand(),
		completionCommand(),
		versionCommand(),
	}
}
