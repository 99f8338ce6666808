export interface Item {
  name: string;
  cents: number;
  quantity: number;
}

export function describe(item: Item): string {
  return `${item.quantiyt} × ${item.name}`;
}

export function subtotal(items: Item[]): string {
  return formatPrice(items.reduce((sum, item) => sum + item.cents * item.quantity, 0));
}

export function mostExpensive(items: Item[]): Item {
  return items.toSorted((a, b) => b.cents - a.cents).at(0);
}
