import { type ReactNode, useEffect, useRef, useState } from "react";

const ROWS_IN_A_CHUNK = 100;
const ROW_HEIGHT = 20;
const NEAR = "800px";

function Chunk({ rows, eager, draw }: { rows: number; eager: boolean; draw(): ReactNode }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(eager);
  useEffect(() => {
    if (isNear || !box.current) return;
    const options = { rootMargin: NEAR, scrollMargin: NEAR };
    const observer = new IntersectionObserver(
      (seen) => seen.some((each) => each.isIntersecting) && setNear(true),
      options,
    );
    observer.observe(box.current);
    return () => observer.disconnect();
  }, [isNear]);
  return (
    <div ref={box} className="ama-chunk" style={isNear ? undefined : { height: rows * ROW_HEIGHT }}>
      {isNear && draw()}
    </div>
  );
}

/** Rows of text, which are drawn only once they come near the screen. Unless it is `lazy`, the first are drawn at once. */
export function Chunks({
  count,
  lazy,
  draw,
}: {
  count: number;
  lazy?: boolean;
  draw(from: number, to: number): ReactNode;
}): ReactNode {
  const starts = Array.from({ length: Math.ceil(count / ROWS_IN_A_CHUNK) }, (_, at) => at * ROWS_IN_A_CHUNK);
  return starts.map((from) => {
    const to = Math.min(count, from + ROWS_IN_A_CHUNK);
    return <Chunk key={from} rows={to - from} eager={!lazy && from === 0} draw={() => draw(from, to)} />;
  });
}
