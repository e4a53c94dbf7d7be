# Sentences that tell what a noun means, written by a language model. `_` stands for the noun.
# scripts/write_texts.py deals them into texts. The word-learning design was fixed on the set
# `design`, and is reported on the set `report`, which shares no noun or sentence with it.
design:
  horse:
    - The _ galloped across the field.
    - Our _ neighed in its stable.
    - The _ was saddled for the race.
    - That _ eats oats and hay.
    - The _ shook its long mane.
    - Her _ jumped the fence with its rider.
    - The _ needed new iron shoes.
    - His _ pulled the cart uphill.
    - The _ gave birth to a foal.
    - My _ trotted round the paddock.
    - The _ reared and kicked its hooves.
    - This _ grazes in the meadow.
  boat:
    - The _ sailed out of the harbour.
    - Our _ sank in the storm.
    - The _ was rowed across the lake.
    - That _ floats beside the dock.
    - The _ dropped anchor in the bay.
    - Her _ rocked on the waves.
    - The _ had a leak in its hull.
    - His _ carried fishermen out to sea.
    - The _ capsized near the shore.
    - My _ has a mast and two oars.
    - The _ drifted down the canal.
    - This _ is moored at the pier.
  cake:
    - The _ was baked for an hour.
    - Our _ tasted of chocolate and cream.
    - The _ was cut into eight slices.
    - That _ needs flour, eggs and sugar.
    - The _ had birthday candles on top.
    - Her _ was covered in icing.
    - The _ rose nicely in the oven.
    - His _ was served for dessert.
    - The _ was eaten to the last crumb.
    - My _ is moist and very sweet.
    - The _ came from the bakery.
    - This _ goes well with tea.
  hat:
    - The _ was worn on his head.
    - Our _ has a wide felt brim.
    - The _ blew off in the wind.
    - That _ shades her face from the sun.
    - The _ was too tight to wear.
    - Her _ was woven from straw.
    - The _ kept his ears warm.
    - His _ matched his coat and scarf.
    - The _ was trimmed with a ribbon.
    - My _ covers all my hair.
    - The _ was knitted from grey wool.
    - This _ is in fashion this winter.
report:
  bird:
    - The _ flew over the treetops.
    - Our _ built a nest of twigs.
    - The _ laid three speckled eggs.
    - That _ chirps at dawn.
    - The _ flapped its wings.
    - Her _ pecked at the seeds.
    - The _ had bright blue feathers.
    - His _ perched on a branch.
    - The _ caught a worm in its beak.
    - My _ escaped from its cage.
    - The _ migrates south every autumn.
    - This _ feeds its hungry chicks.
  truck:
    - The _ drove along the motorway.
    - Our _ runs on diesel.
    - The _ was parked at the depot.
    - That _ has six big wheels.
    - The _ hauled cargo across the country.
    - Her _ got stuck in traffic.
    - The _ needed a new engine.
    - His _ reversed into the loading bay.
    - The _ braked at the junction.
    - My _ tows a heavy trailer.
    - The _ was stopped for speeding.
    - This _ delivers freight by road.
  soup:
    - The _ simmered on the stove.
    - Our _ needs more salt and pepper.
    - The _ was ladled into bowls.
    - That _ tastes of onion and garlic.
    - The _ was eaten with a spoon.
    - Her _ is made with chicken broth.
    - The _ was served hot for lunch.
    - His _ was thick with lentils.
    - The _ boiled over in the pot.
    - My _ comes with fresh bread.
    - The _ was the first course at dinner.
    - This _ follows an old family recipe.
  piano:
    - The _ was played at the concert.
    - Our _ is badly out of tune.
    - The _ has black and white keys.
    - That _ makes beautiful music.
    - The _ accompanied the singer.
    - Her _ rang with a loud chord.
    - The _ joined the orchestra for a concerto.
    - His _ sounded soft in the sonata.
    - The _ carried the melody.
    - My _ is good for practising scales.
    - The _ suits jazz and classical pieces.
    - This _ belongs to a famous musician.
