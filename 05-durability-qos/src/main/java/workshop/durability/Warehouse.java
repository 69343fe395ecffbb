package workshop.durability;

/** The work of this lesson. It stands for a call to a warehouse that takes only so many orders a second. */
public final class Warehouse {
    private final Pace pace;

    public Warehouse(int ordersPerSecond) {
        pace = new Pace(ordersPerSecond);
    }

    public void pack(Order order) {
        pace.awaitTurn();
        System.out.println("Packed: " + order.text());
    }
}
