import type { Component } from "../component.ts";

export class Spacer implements Component {
  rows: number;

  constructor(rows = 1) {
    this.rows = rows;
  }

  render(): string[] {
    return Array(this.rows).fill("");
  }
}
