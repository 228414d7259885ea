// Package wire is what the stand-in engine and its client say to each other.
package wire

// SocketVariable names the environment variable that holds the engine's socket.
const SocketVariable = "KINDTEST_SOCKET"

// Request is one command line.
type Request struct {
	// Program is the name under which the client was called.
	Program string
	Args    []string
	Stdin   []byte
}
