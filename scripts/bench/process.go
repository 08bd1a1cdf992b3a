package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// family returns a process and its descendants: tflint does its work in a plugin.
func family(pid int) []int {
	pids := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(children)) {
			if child, err := strconv.Atoi(field); err == nil {
				pids = append(pids, family(child)...)
			}
		}
	}
	return pids
}

func killFamily(pid int) {
	for _, member := range family(pid) {
		if process, err := os.FindProcess(member); err == nil {
			_ = process.Kill()
		}
	}
}

// sum adds up one number over a family: the field at a position after a marker, in a file under /proc.
func sum(pid int, file, marker string, positions ...int) (total float64) {
	for _, member := range family(pid) {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", member, file))
		_, rest, _ := strings.Cut(string(text), marker)
		fields := strings.Fields(rest)
		for _, position := range positions {
			if position < len(fields) {
				value, _ := strconv.ParseFloat(fields[position], 64)
				total += value
			}
		}
	}
	return total
}

// memory returns VmRSS or VmHWM in MiB.
func memory(pid int, field string) float64 { return sum(pid, "status", field+":", 0) / 1024 }

// settle waits until the server is idle, so that each edit is timed on its own.
func settle(pid int) {
	ticks := func() float64 { return sum(pid, "stat", ") ", 11, 12) }
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		before := ticks()
		if time.Sleep(200 * time.Millisecond); ticks()-before < 2 {
			return
		}
	}
}
