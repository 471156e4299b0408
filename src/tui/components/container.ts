import type { Component } from "../component.ts";

/** Its children, one below the other. */
export class Container implements Component {
  children: Component[];

  constructor(children: Component[] = []) {
    this.children = children;
  }

  addChild(child: Component): void {
    this.children.push(child);
  }

  removeChild(child: Component): void {
    this.children = this.children.filter((each) => each !== child);
  }

  clear(): void {
    this.children = [];
  }

  invalidate(): void {
    for (const child of this.children) child.invalidate?.();
  }

  render(width: number): string[] {
    return this.children.flatMap((child) => child.render(width));
  }
}
