import { put, type Task, text } from "../task.ts";

const GO_MOD = { "go.mod": "module example.com/app\n\ngo 1.19\n" };

/** Runs `body` as the main function of a program that imports one of the repository's packages. */
const using = (name: string, body: string) =>
  `mkdir -p _check\n${put("_check/main.go", `package main\nimport ("fmt"; "example.com/app/${name}")\nfunc main() {\n${body}}\n`)}go run _check/main.go`;

export const go: Omit<Task, "language">[] = [
  {
    id: "go-fix-build",
    half: "tuning",
    prompt: "`go build` fails. Make it compile.",
    files: {
      ...GO_MOD,
      ".gitignore": "/app\n",
      "main.go": text`
        package main

        import (
        	"fmt"
        	"os"
        )

        func main() {
        	fmt.Println(strings.ToUpper(strings.Join(os.Args[1:], " ")))
        }`,
    },
    failingTests: "go build",
    check: "go run . quiet please",
    expected: "QUIET PLEASE",
    solution: `sed -i.old 's/"os"/"os"; "strings"/' main.go`,
  },
  {
    id: "go-fix-reverse",
    half: "held-out",
    prompt: "`go test ./...` fails. Fix the code, not the test.",
    files: {
      ...GO_MOD,
      "words/reverse.go": text`
        package words

        // Reverse returns the characters of s in the opposite order.
        func Reverse(s string) string {
        	out := []byte(s)
        	for i, j := 0, len(out)-1; i < j; i, j = i+1, j-1 {
        		out[i], out[j] = out[j], out[i]
        	}
        	return string(out)
        }`,
      "words/reverse_test.go": text`
        package words

        import "testing"

        func TestReverse(t *testing.T) {
        	if got := Reverse("caf\u00e9"); got != "\u00e9fac" {
        		t.Errorf("got %q", got)
        	}
        }`,
    },
    failingTests: "go test -vet=off ./...",
    check: using("words", 'fmt.Println(words.Reverse("日本語x"), words.Reverse("") + words.Reverse("ab"))\n'),
    expected: "x語本日 ba",
    solution: "sed -i.old 's/]byte/]rune/' words/reverse.go",
  },
  {
    id: "go-add-pop",
    half: "tuning",
    prompt:
      "Add the method Pop() (int, bool) to Stack. It removes and returns the newest value, or returns 0 and false when the stack is empty.",
    files: {
      ...GO_MOD,
      "stack/stack.go": text`
        package stack

        // Stack is last in, first out. Its zero value is empty.
        type Stack struct {
        	values []int
        }

        func (s *Stack) Push(value int) {
        	s.values = append(s.values, value)
        }

        func (s *Stack) Len() int {
        	return len(s.values)
        }`,
    },
    check: using(
      "stack",
      text`
        var s stack.Stack
        s.Push(4)
        s.Push(9)
        for i := 0; i < 3; i++ { value, ok := s.Pop(); fmt.Println(value, ok, s.Len()) }`,
    ),
    expected: "9 true 1\n4 true 0\n0 false 0",
    solution: put(
      "stack/pop.go",
      text`
        package stack

        func (s *Stack) Pop() (value int, ok bool) {
        	if last := s.Len() - 1; last >= 0 {
        		value, ok, s.values = s.values[last], true, s.values[:last]
        	}
        	return
        }`,
    ),
  },
  {
    id: "go-report-errors",
    half: "held-out",
    prompt:
      "config.Port accepts nonsense. Make it return an error for anything that is not a whole number from 1 to 65535. An empty setting must still give the default.",
    files: {
      ...GO_MOD,
      "config/port.go": text`
        package config

        import "strconv"

        const defaultPort = 8080

        // Port reads the port setting.
        func Port(setting string) (int, error) {
        	port, _ := strconv.Atoi(setting)
        	if port == 0 {
        		return defaultPort, nil
        	}
        	return port, nil
        }`,
    },
    check: using(
      "config",
      text`
        for _, setting := range []string{"", "1", "65535", "0", "65536", "-4", "http", "80.5"} {
        	if port, err := config.Port(setting); err != nil { fmt.Print("error ") } else { fmt.Print(port, " ") }
        }`,
    ),
    expected: "8080 1 65535 error error error error error",
    solution: `sed -i.old 's/if port == 0 {/if setting != "" \\&\\& (port < 1 || port > 65535) { return 0, strconv.ErrRange } else &/' config/port.go`,
  },
];
