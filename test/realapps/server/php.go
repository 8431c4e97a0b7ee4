package server

import (
	"fmt"
	"os/exec"
)

// StartPHP serves the folder root with PHP's own web server, which keeps its sessions in another.
func StartPHP(root, sessions string) (*Server, error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("php", "-d", "session.save_path="+sessions, "-S", fmt.Sprint("127.0.0.1:", port), "-t", root)
	cmd.Env = []string{"PHP_CLI_SERVER_WORKERS=3"}
	started, err := Start(cmd, port)
	if err != nil {
		return nil, fmt.Errorf("start PHP (hack/tools realapps installs it): %w", err)
	}
	return started, nil
}
